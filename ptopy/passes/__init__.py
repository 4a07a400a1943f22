"""The passes. `registry` names them, `pipeline` orders them and `manager` runs them."""
