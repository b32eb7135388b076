"""The exports of other national services, and of sources of weather."""

from dataclasses import replace

from hydrofuzzy.ingest.readers import vocabularies as words
from hydrofuzzy.ingest.readers.formats.entry import Format, Section
from hydrofuzzy.ingest.readers.qualifiers import ESTIMATED
from hydrofuzzy.series.flags import Qualifier, QualityCode
from hydrofuzzy.series.timing import Timing

_GHCN_DAYS = [
    f"{name}{day}" for day in range(1, 32) for name in ("Value", "Note", "Quality", "Source")
]
_GHCN = Format(
    "NOAA GHCN daily",
    r"\A[A-Z]{2}[\w-]{9}\d{6}[A-Z\d]{4}[ \d-]{5}",
    separator=" ",
    header=("Station", "Year", "Month", "Element", *_GHCN_DAYS),
    roles={"ignore": "Note|Source"},
    fixed_line=r"\w",
    widths=(11, 4, 2, 4, *(5, 1, 1, 1) * 31),
    variables={
        "prcp": ("Precipitation", "0.1 mm"),
        "evap": ("Pan evaporation", "0.1 mm"),
        "tmax": ("Air temperature, maximum", "0.1 °C"),
        "tmin": ("Air temperature, minimum", "0.1 °C"),
        "tavg": ("Air temperature, mean", "0.1 °C"),
        "tobs": ("TOBS", "0.1 °C"),
        "snow": ("Snowfall", "mm"),
        "snwd": ("Snow depth", "mm"),
        "wesd": ("Water in the snow", "0.1 mm"),
    },
    flags=dict.fromkeys(
        "DGIKLMNORSTWXZ", Qualifier(QualityCode.REJECTED, "failed a quality check")
    ),
    markers=(-9999,),
)
_METEO_FRANCE = Format(
    "Météo-France",
    r"^(?=.*\bNUM.POSTE\b).*\bAAAAMMJJ",
    decimal=None,
    roles={
        "station": "NUM.POSTE",
        "date": r"AAAAMMJJ\w*",
        "flag": r"Q\w+",
        "ignore": "NOM.USUEL|LAT|LON|ALTI",
    },
    variables={
        **dict.fromkeys(("rr", "rr1"), ("Precipitation", "mm")),
        "t": ("Air temperature", "°C"),
        "tm": ("Air temperature, mean", "°C"),
        "tn": ("Air temperature, minimum", "°C"),
        "tx": ("Air temperature, maximum", "°C"),
        "etpmon": ("Evapotranspiration", "mm"),
        "etpgrille": ("Evapotranspiration, gridded", "mm"),
    },
    flags={"0": None, "1": None, "9": None, "2": Qualifier(QualityCode.SUSPECT, "doubtful")},
    period_ends=r"^RR1?\b",
    days=Timing("start", 6 * 3600),
    days_of=r"^RR\b",
)
_DWD = Format(
    "DWD Climate Data Center",
    r"^(?=.*\bSTATIONS.ID\b).*\bMESS.DATUM\b",
    decimal=None,
    roles={
        "station": "STATIONS.ID",
        "date": "MESS.DATUM",
        "ignore": r"QN.*|eor|RS.IND|RSK?F|WRTR",
    },
    variables={
        **dict.fromkeys(("rs", "rsk", "r1", "rws_10"), ("Precipitation", "mm")),
        **dict.fromkeys(("tt_tu", "tt_10"), ("Air temperature", "°C")),
        "tmk": ("Air temperature, mean", "°C"),
        "tnk": ("Air temperature, minimum", "°C"),
        "txk": ("Air temperature, maximum", "°C"),
    },
    markers=(-999,),
    zone="UTC",
    period_ends=r"^(R1|RWS_10)\b",
    days=Timing("start", 6 * 3600),
    days_of=r"^RSK?\b",
)
WORLD = (
    # Stations overseas, whose numbers begin with 97 or 98, keep their local time.
    replace(
        _METEO_FRANCE,
        signature=rf"{_METEO_FRANCE.signature}.*\n(?!.*\b9[78]\d{{6}}\b)",
        zone="UTC",
    ),
    _METEO_FRANCE,
    # Its 10-minute values are in Central European Time until the end of 1999.
    replace(
        _DWD, signature=rf"^(?=.*\w[_ ]10\b){_DWD.signature}", earlier_offset=("2000-01-01", 3600)
    ),
    _DWD,
    Format(
        "Hub'Eau",
        r"^(?=.*\bresultat.obs.elab\b).*\bgrandeur.hydro.elab\b",
        decimal=None,
        roles={
            "station": "code.station",
            "date": "date.obs.elab",
            "value": "resultat.obs.elab",
            "variable": "grandeur.hydro.elab",
            "flag": "libelle.(statut|qualification)",
        },
        variables={
            **dict.fromkeys(("qmj", "qmnj"), ("Débit moyen journalier", "L/s")),
            "qmm": ("Débit moyen mensuel", "L/s"),
        },
    ),
    Format(
        "ANA HidroWeb",
        r"^(?=.*\bEstacao.?Codigo\b).*\bNivel.?Consistencia\b",
        decimal=None,
        date_order="day-first",
        roles={
            "station": "Estacao.?Codigo",
            "value": "Vazao|Cota|Chuva",
            "time": "Hora",
            "detail": "Media.?Diaria",
        },
        variables={"vazao": ("Vazão", "m³/s"), "cota": ("Cota", "cm"), "chuva": ("Chuva", "mm")},
        flags={
            "0": None,
            "1": None,
            "2": ESTIMATED,
            "3": Qualifier(QualityCode.SUSPECT, "doubtful"),
        },
        details={"0": "readings", "1": "daily mean"},
        rank="Nivel.?Consistencia",
    ),
    Format(
        "Rijkswaterstaat Waterinfo",
        r"^(?=.*\bWAARNEMINGDATUM\b).*\bNUMERIEKEWAARDE\b",
        decimal="comma",
        date_order="day-first",
        roles={
            "date": "WAARNEMINGDATUM",
            "time": "WAARNEMINGTIJD.*",
            "value": "NUMERIEKEWAARDE",
            "station": "MEETPUNT_IDENTIFICATIE",
            "variable": "(GROOTHEID|PARAMETER)_OMSCHRIJVING",
            "detail": "HOEDANIGHEID_CODE|COMPARTIMENT_CODE",
            "unit": "EENHEID_CODE",
            "flag": "LIMIETSYMBOOL|KWALITEITSOORDEEL_CODE|STATUSWAARDE",
        },
        markers=(999_999_999, -999_999_999),
    ),
    Format(
        "Japan MLIT",
        r"^\W*観測所記号",
        facts={
            "station": r"^観測所記号\t(\d+)",
            "place": r"^観測所名\t(.+)",
            "name": r"\A.*?(流量|水位|雨量)",
        },
        section=Section(r"(?P<year>\d{4})年", r"(?P<month>\d\d?)月", "{year}-{month}"),
        variables={"流量": ("流量", "m³/s"), "水位": ("水位", "m"), "雨量": ("雨量", "mm")},
        flags={
            "*": Qualifier(QualityCode.PROVISIONAL, "provisional"),
            "$": Qualifier(QualityCode.NO_DATA, "missing"),
            "#": Qualifier(QualityCode.OTHER, "station closed"),
            "-": Qualifier(QualityCode.NO_DATA, "not registered"),
        },
        markers=(-9999.99, -9999),
        ragged=True,
        zone="JST",
        period_ends="雨量",
        days=Timing(),
    ),
    Format(
        "IMGW daily",
        r'\A\W*\d{9}\W+[^\d\n][^\n]*\W\d{4}(\W+\d\d?){2}"?'
        r'([,;\t][-\d.,]*){3}[,;\t]"?\d\d?"?$',
        header=(
            *("Station", "Place", "River", "Year", "Place in the year", "Day"),
            *("Stage (cm)", "Discharge (m³/s)", "Water temperature (°C)", "Month"),
        ),
        roles={"value": r".*\)"},
        markers=(9999, 99999.999),
        variable_markers={"Water temperature (°C)": 99.9},
        year_starts=11,
    ),
    Format(
        "South Africa DWS",
        r"^DATE +D.AVG.F/?R +QUAL",
        separator=" ",
        last_title=r"DATE\t",
        header=("Date", "Discharge (m³/s)", "Quality"),
        fixed_line=r"\d{8} ",
        widths=(8, 10, 7),
        facts={"station": r"^([A-Z]\d[A-Z]\d{3})$"},
        markers=(99999.999,),
    ),
    Format(
        "Hydroportail",
        r"^(?=.*\bDate\W+TU\b)(?=.*\bValeur\b).*\bContinuit",
        decimal=None,
        roles={"value": "Valeur.*", "flag": "Statut|Qualification", "ignore": "M.thode|Continuit."},
        flags_of={
            "Statut": words.HYDROPORTAIL_STATUS,
            "Qualification": words.HYDROPORTAIL_QUALIFICATION,
        },
    ),
    Format(
        "LOADEST",
        r"^#\s*CDATE\s+CTIME",
        separator=" ",
        last_title=r"#\s*CDATE",
        roles={"date": r"#?CDATE", "time": "CTIME"},
        variables={"cflow": ("Flow", "ft³/s"), "cconc": ("Concentration", "")},
        markers=(-9999,),
        samples=True,
    ),
    Format(
        "KNMI",
        r"^\W*STN\W+YYYYMMDD\b",
        facts={"day_ends": r"preceding\sday\s-\s(\d\d)\.00\sUTC\spresent\sday"},
        roles={"station": r"\W*STN", "date": "YYYYMMDD", "time": "HH?"},
        zone="UTC",
        period_ends=r"^(RH|DR|SQ|Q|FH|FX)\b",
        days=Timing(),
    ),
    Format(
        "Open-Meteo",
        r"\butc.offset.seconds\b",
        facts={"clock": r"\t([A-Z][a-z]+/[\w/+-]+)\t"},
        roles={"station": "location_id"},
        period_ends=r"^(precipitation|rain|showers|snowfall|et0|evapo)",
        days=Timing(),
        in_blocks=True,
    ),
    _GHCN,
    replace(
        _GHCN,
        signature=r"\A[A-Z]{2}[\w-]{9},\d{8},[A-Z\d]{4},-?\d+,",
        separator=",",
        header=("Station", "Date", "Element", "Value", "Note", "Quality", "Source", "Read at"),
        roles={"value": "Value", "ignore": "Note|Source|Read at"},
        widths=(),
    ),
    Format(
        "BoM Climate Data Online",
        r"^(?=.*Bureau of Meteorology station number).*Rainfall amount"
        r"|Rainfall amount \(millimetres\)",
        roles={"ignore": "Product code|Period over.*"},
        days_column="Period over.*",
        days=Timing("end", 9 * 3600),
    ),
)
