"""The exports of water agencies that write in English or use common software."""

from dataclasses import replace

from hydrofuzzy.ingest.readers import vocabularies as words
from hydrofuzzy.ingest.readers.formats.entry import Format
from hydrofuzzy.ingest.readers.qualifiers import ESTIMATED
from hydrofuzzy.series.flags import Qualifier, QualityCode
from hydrofuzzy.series.timing import Timing

_CANADIAN = Format(
    "Water Survey of Canada",
    r"\bValue/Valeur\b|\bWater Level / Niveau|^\W*STATION_NUMBER\W+YEAR\W"
    r"|^\W*Date \([A-Z]{3}\)\W+Parameter\W+Value",
    roles={
        "station": "ID|STATION_NUMBER",
        "variable": "PARAM|Parameter.*",
        "flag": r"Flag|SYM\b.*|.*Symbol.*|Approval.*|Grade.*|Qualifier.*|QA/QC.*",
        "ignore": r"TYPE|FULL_MONTH|NO_DAYS|MONTHLY_\w+|FIRST_DAY_\w+|MIN|MAX",
    },
    flags=words.CANADIAN_FLAGS,
    variables=words.CANADIAN_PARAMETERS,
)
_GRDC = Format(
    "GRDC",
    r"GRDC STATION DATA FILE|^\W*GRDC-No",
    facts={
        "station": r"GRDC-No\.:\s*(\d+)",
        "place": r"^# Station:[ \t]*(.+)",
        "name": r"Data Set Content:\s*(?:MEAN (?:DAILY|MONTHLY) )?([^(\n]+)",
        "unit": r"Unit(?: of measure)?:\s*(\S+)",
    },
    roles={"ignore": "hh:mm"},
    flags={
        "-999": None,
        "1": Qualifier(QualityCode.REVISED, "corrected"),
        "99": Qualifier(QualityCode.REJECTED, "not recommended"),
        "900": Qualifier(QualityCode.OTHER, "from water level"),
    },
    markers=(-999,),
    in_blocks=True,
)
_RDB = Format(
    "USGS RDB",
    r"^(?!#)(?=.*\bagency[_ ]cd\b).*\bsite[_ ]no\b",
    last_title=r"agency[_ ]cd\t",
    roles={
        "flag": r"r\d{5}|.*_cd",
        "variable": "parm_cd",
        "date": r"datetime|\w+_dt",
        "time": r"(sample|peak|lev)_tm",
        "zone": r"tz_cd|sample_start_time_datum_cd",
        "station": "site_no",
        "detail": "medium_cd",
        "ignore": r"\w+_(nu|id|lev_va|std_va)|sample_end_.*|year_last_pk|ag_.*"
        r"|(agency|parameter|coll_ent|tm_datum_rlbty|meth|rpt_lev|anl_ent)_cd",
    },
    flags=words.USGS_FLAGS,
    legend=r"^#\s+(?P<code>\S{1,3})\s{2,}(?P<meaning>[a-z].*?)\.?\s*$",
    variables=words.USGS_PARAMETERS,
    units=words.US_TONS,
    zones=words.USGS_ZONES,
    markers=(-999999,),
    in_blocks=True,
)
_KIWIS = Format(
    "KiWIS",
    r"^\W*#Timestamp\W+Value\b",
    last_title=r"#Timestamp\t",
    facts={
        "station": r"^#station[_ ]n(?:o|umber)[\t;,](.+)",
        "place": r"^#station[_ ](?:long )?name[\t;,](.+)",
        "name": r"^#(?:parametertype_name|stationparameter_name|parameter(?: type)?(?: name)?)"
        r"[\t;,](.+)",
        "variant": r"^#(?:ts_|time ?series )name[\t;,](.+)",
        "unit": r"^#(?:ts_)?unit ?(?:symbol|name)?[\t;,](.+)",
    },
    roles={"value": "Value", "flag": "Quality Code"},
    period_column="Interpolation Type",
    period_starts=r"\b([4-7]03|205)$",
    period_ends=r"\b([4-7]04|206)$",
    in_blocks=True,
)
AGENCIES = (
    replace(
        _RDB,
        signature=r"^\W*agency_cd\W+site_no\W+peak_dt",
        flags_of={"peak_cd": words.USGS_PEAK_FLAGS, "gage_ht_cd": {}},
    ),
    replace(_RDB, signature=r"^\W*agency_cd\W+site_no\W+sample_dt", samples=True),
    _RDB,
    Format(
        "USGS Water Data",
        r"^(?=.*\bmonitoring_location_id\b)(?=.*\bparameter_code\b)"
        r"|^(?=.*\bmonitoring location id\b)(?=.*\bparameter code\b)(?=.*\bunit of measure\b)",
        roles={
            "date": "time",
            "value": "value",
            "station": "monitoring_location_id",
            "variable": "parameter_code",
            "detail": "statistic_id|time_series_id",
            "unit": "unit_of_measure",
            "flag": "approvals?_status|qualifier",
            "ignore": "time_of_day",
        },
        flags={"ICE": Qualifier(QualityCode.ICE_ESTIMATED, "ice conditions")},
        variables=words.USGS_PARAMETERS,
        units=words.US_TONS,
        markers=(-999999,),
    ),
    Format(
        "Water Quality Portal",
        r"^(?=.*\bActivity[_ ]?Start ?Date\b)(?=.*\bResult[_ ]?Measure)",
        roles={
            "date": "Activity_?StartDate",
            "time": "Activity_?StartTime([/.]Time)?",
            "zone": "Activity_?StartTime([/.]Time)?Zone(Code)?",
            "value": "ResultMeasureValue|Result_Measure",
            "station": "MonitoringLocationIdentifier|Location_Identifier",
            "variable": "CharacteristicName|Result_Characteristic",
            "detail": "Result_?SampleFraction(Text)?|(Result_)?MethodSpeciation(Name)?|USGSpcode"
            "|Activity_?Media(Name)?|(Result_)?StatisticalBase(Code)?",
            "unit": "ResultMeasure[/.]MeasureUnitCode|Result_MeasureUnit",
            "flag": "Result(_Measure)?StatusIdentifier|(Result_)?MeasureQualifierCode"
            "|ResultValueTypeName|Result_MeasureType|(Result_)?ResultDetectionCondition(Text)?",
            "limit": "DetectionQuantitationLimitMeasure[/.]MeasureValue|DetectionLimit_MeasureA",
            "limit-unit": "DetectionQuantitationLimitMeasure[/.]MeasureUnitCode"
            "|DetectionLimit_MeasureUnitA",
            "sample-type": "Activity_?TypeCode",
        },
        flags=words.WQX_FLAGS,
        # Here SST is Samoa's time, and not Sweden's.
        zones=words.USGS_ZONES | {"SST": "-11:00"},
        units=words.US_TONS,
        samples=True,
    ),
    replace(
        _CANADIAN,
        signature=r"^\W*ID\W+PARAM\W|^(?=.*\bID\b)(?=.*\bPARAM\b).*\bSYM\b",
        variables={code: words.CANADIAN_PARAMETERS[code] for code in "12"},
        definition=r"Daily (?P<name>[^()\n]+) \((?P<unit>[^()]+)\) \(PARAM = (?P<code>\d+)\)",
        units={"tonnes": "t/day"},
    ),
    _CANADIAN,
    Format(
        "SMHI",
        r"^\W*Stationsnamn\W",
        last_title=r"(Från )?Datum\b",
        facts={
            "station": r"^Stationsnamn\t.*\n[^\t]*\t(\w+)",
            "place": r"^Stationsnamn\t.*\n([^\t]+)",
            "unit": r"^Parameternamn\t.*Enhet\t*\n.*\t([^\t\n]+)",
        },
        roles={"date": "Representativ.*|Datum.*", "flag": "Kvalitet", "ignore": "Tidsutsnitt.*"},
        flags={
            "G": Qualifier(QualityCode.GOOD, "approved"),
            "Y": Qualifier(QualityCode.SUSPECT, "roughly checked or suspect"),
            "O": Qualifier(QualityCode.PROVISIONAL, "unchecked"),
        },
        ragged=True,
    ),
    # In monthly files, the flag is the share of the days that have a value.
    replace(_GRDC, signature=r"GRDC[\s\S]*percentage of valid", roles={"ignore": "hh:mm|Flag"}),
    _GRDC,
    Format(
        "UK National River Flow Archive",
        r"^\W*dataType\W+(id|name|units)\W",
        last_title=r"data\tlast",
        header=("Date", "Value", "Flag"),
        facts={
            "station": r"^station\tid\t(\w+)",
            "place": r"^station\tname\t(.+)",
            "name": r"^dataType\tname\t(.+)",
            "unit": r"^dataType\tunits\t(.+)",
        },
        flags={"M": Qualifier(QualityCode.NO_DATA, "missing"), "E": ESTIMATED},
        days=Timing("start", 9 * 3600),
        ragged=True,
    ),
    Format(
        "Environment Agency",
        r"^\W*(?=.*\bmeasure\b)(?=.*\bdate(Time)?\b).*\bvalue\b.*\n.*environment\.data\.gov\.uk",
        roles={
            "date": "dateTime",
            "value": "value",
            "variable": "measure",
            "flag": "completeness|quality|qcode",
        },
        period_column="measure",
        period_starts=r"-[mt]-86400-",
    ),
    Format(
        "BoM Hydrologic Reference Stations",
        r"Hydrologic Reference Stations",
        date_order="day-first",
        facts={
            "station": r"^#\t.*\((\w*\d{4,}\w*)\)\s*$",
            "place": r"^#\t(.*) \(\w*\d{4,}\w*\)\s*$",
            "unit": r"streamflow \((ML/\w+)\)",
        },
        roles={"flag": "Bureau QCode"},
        days=Timing("end", 9 * 3600),
        flags={
            "A": Qualifier(QualityCode.GOOD, "best available"),
            "B": Qualifier(QualityCode.GOOD, "good"),
            "C": Qualifier(QualityCode.SUSPECT, "poor"),
            "E": Qualifier(QualityCode.REJECTED, "unreliable"),
            "G": Qualifier(QualityCode.ESTIMATED, "gap-filled"),
        },
    ),
    replace(
        _KIWIS,
        name="KiWIS (BoM Water Data Online)",
        signature=r"(DMQaQc|bom\.gov\.au|Bureau of Met|Water Course|Data Owner)[\s\S]*"
        + _KIWIS.signature,
        flags=words.BUREAU_FLAGS,
    ),
    _KIWIS,
    Format(
        "Mekong River Commission",
        r"^(?=.*Station Code)(?=.*\bParameter\b)(?=.*\bTimestamp\b)",
        roles={
            "value": "Value",
            "detail": "Label",
            "flag": "Observed or Estimated|Approval Level|Grade",
        },
        flags={"O": Qualifier(QualityCode.GOOD, "observed"), "E": ESTIMATED},
    ),
    Format(
        "Aquarius",
        r"by AQUARIUS|^\W*Time.series identifier:|^\W*ISO 8601 UTC\W",
        facts={
            "station": r"Time.series identifier:.*@(\S+)",
            "place": r"^# Location:[ \t]*(.+)",
            "name": r"Value parameter:[ \t]*(.+)",
            "variant": r"Time.series identifier:[ \t]*([^@\n]+)",
            "unit": r"Value units:[ \t]*(.+)",
            "zone": r"UTC offset:\s*\((.+)\)",
        },
        roles={
            "date": "ISO 8601 UTC",
            "flag": "Approval.*|Grade.*|Qualifiers?",
            "ignore": "Interpolation.*",
        },
        units=words.US_TONS,
        in_blocks=True,
    ),
    Format(
        "WISKI",
        r"^\W*Time series (name|unit)\W[\s\S]*^\W*(Time ?stamp|Date)\W",
        date_order="day-first",
        facts={
            "station": r"^Station number:?\t(.+)",
            "place": r"^Station name:?\t(.+)",
            "name": r"^Parameter[- ]?(?:Type|name):?\t(?:\w+ \[)?([^]\n]+)",
            "variant": r"^Time series name:?\t(.+)",
            "unit": r"^Time series unit:?\t(.+)",
        },
        roles={"value": r"(Absolute )?Value\b.*", "flag": "State of value|Quality.*|Status"},
        flags={
            "G": Qualifier(QualityCode.GOOD, "good"),
            "E": ESTIMATED,
            "S": Qualifier(QualityCode.SUSPECT, "suspect"),
            "U": Qualifier(QualityCode.PROVISIONAL, "unchecked"),
            "M": Qualifier(QualityCode.NO_DATA, "missing"),
        },
        legend=r"[;\t] ?(?P<code>\S{1,3}) = (?P<meaning>[^;\t\n]+)",
        ragged=True,
    ),
    Format(
        "ZRXP",
        r"^#.*\b(ZRXPVERSION|REXCHANGE|SANR|TSPATH|LAYOUT).*[|;]\*[|;]",
        separator=" ",
        header=("timestamp", "value", "status"),
        facts={
            "station": r"[#|;]SANR([^|;\n]+)",
            "place": r"[#|;]SNAME([^|;\n]+)",
            "name": r"[#|;]CNAME([^|;\n]+)",
            "variant": r"[#|;](?:REXCHANGE|TSPATH|RTYPE)([^|;\n]+)",
            "unit": r"[#|;]CUNIT([^|;\n]+)",
            "zone": r"[#|;]TZ([^|;\n]+)",
            "marker": r"[#|;]RINVAL([^|;\n]+)",
            "header": r"[#|;]LAYOUT\((.+?)\)",
        },
        roles={"date": "timestamp", "value": "value", "flag": "(primary_)?status"},
        markers=(-777,),
        in_blocks=True,
        ragged=True,
    ),
    Format(
        "CAMELS streamflow",
        r"\A\d{8,} +\d{4} +\d\d? +\d\d? +-?\d+\.\d+( +\S+)?\s*$",
        separator=" ",
        header=("Station", "Year", "Month", "Day", "Discharge", "Flag"),
        flags=words.USGS_FLAGS | {"M": Qualifier(QualityCode.NO_DATA, "missing")},
        variables={"discharge": ("Discharge", "ft³/s")},
        markers=(-999,),
        ragged=True,
    ),
    Format(
        "CAMELS forcing",
        r"^Year +Mnth +Day +Hr\s+dayl",
        separator=" ",
        # The hour is always 12, and says only that the row stands for the whole day.
        roles={"ignore": "Hr"},
    ),
    Format(
        "eHYD",
        r"^\W*(HZB-Nummer|Messstelle):[\s\S]*^\W*Werte:",
        decimal="comma",
        date_order="day-first",
        last_title="Werte:",
        header=("Date", "Value"),
        facts={
            "station": r"^HZB-Nummer:\s*(\d+)",
            "place": r"^Messstelle:[ \t]*(.+)",
            "name": r"^Exportzeitreihe:[ \t]*\(?([^,\t\n]+)",
            "unit": r"^Einheit:[ \t]*\[?([^]\n]+)",
        },
    ),
)
