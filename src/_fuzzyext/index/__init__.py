"""The kd-tree and the product filter, with the searches for far and near points."""
