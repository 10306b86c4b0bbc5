"""The passes of `partition` over the graph of near neighbours. docs/method.md defines them."""
