daemon_main = []
