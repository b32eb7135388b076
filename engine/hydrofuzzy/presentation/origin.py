"""What identifies a table or figure from one training to the next."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ItemKey:
    """The codes of a table or figure among the results of one target. It holds no title.

    Attributes
    ----------
    code : str
        The item's name, without its model and its group.
    group : str
        The code of its lead or group of scenarios, if it has one.
    models : tuple of str
        The names of the models that were chosen to be shown in it.
    choices : tuple of (str, str)
        The code and the value of each selector that was moved from its default.
    state : tuple of float
        Its place in an interactive view, as `Interactive.items_at` takes it.
    """

    code: str
    group: str = ""
    models: tuple[str, ...] = ()
    choices: tuple[tuple[str, str], ...] = ()
    state: tuple[float, ...] = ()

    @property
    def general(self) -> "ItemKey":
        """The key that the item has for any model and any choices."""
        return ItemKey(self.code, self.group)

    def with_model_renamed(self, old: str, new: str) -> "ItemKey":
        return replace(self, models=tuple(new if name == old else name for name in self.models))


@dataclass(frozen=True)
class Origin:
    """Where a table or figure came from, so that it can be edited and built again.

    Attributes
    ----------
    target : str
        The target of the current study with which its edits are kept.
    key : ItemKey
        Its codes.
    tab : str
        The code of the tab that builds it. An item of a report's chapter has none.
    trained : tuple of (str, int)
        In the model panel, the scenario and the lead of each of the key's models.
    aliases : tuple of ItemKey
        For an item of a chapter, the keys that it may have in a tab, the most specific first.
    """

    target: str
    key: ItemKey
    tab: str = ""
    trained: tuple[tuple[str, int], ...] = ()
    aliases: tuple[ItemKey, ...] = ()

    @property
    def keys(self) -> tuple[ItemKey, ...]:
        """The keys under which to look for its edits, in order."""
        return self.aliases or (self.key,)
