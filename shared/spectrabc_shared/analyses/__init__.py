"""The jobs other than a fit: what each is asked, the tasks that it sends, and its answer."""
