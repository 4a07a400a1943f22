"""The passes, one in each file. `registry` names them and `pipeline` orders them."""
