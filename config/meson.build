# A sample, so that installing again never overwrites an operator's settings.
install_data('placerd.conf', install_dir: get_option('datadir') / 'doc' / 'placer' / 'examples')
