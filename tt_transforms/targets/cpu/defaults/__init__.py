"""The steps that a generated kernel gets where its schedule takes none. `auto` chooses by the same rules."""
