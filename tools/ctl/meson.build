ctl_sources = files('main.c')
ctl_uses = [client, common]
