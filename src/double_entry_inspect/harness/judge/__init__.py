"""The one model judge, which settles what the rules leave open."""
