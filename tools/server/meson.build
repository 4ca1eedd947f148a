server_sources = files('main.c')
server_uses = [common, compute, engine, reporting, scheduler]
