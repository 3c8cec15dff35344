def unreadable(name, error):
    return f"cannot read {name}: {error}"


def wrong_form(tree, node, count, form):
    return f"expected {form}"
