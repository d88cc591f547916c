"""The rule model that every classifier produces: conditions, voting, text and `model.json`."""
