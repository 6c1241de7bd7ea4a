from tt_transforms.lit import configure

configure(config)  # noqa: F821
