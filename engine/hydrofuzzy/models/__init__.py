"""One module per method, behind the contract in `contract.py`."""
