"""The tables, figures and facts that each kind of report draws on."""
