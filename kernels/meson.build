kernel_resources = []
