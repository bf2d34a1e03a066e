install_man('man/placerd.8')
install_man('man/placer.1')
