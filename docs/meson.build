install_man('man/placerd.8')
