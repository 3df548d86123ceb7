install_data('riffle.bash', rename: 'riffle', install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_subdir('../docs', install_dir: get_option('datadir') / 'doc' / 'riffle', strip_directory: true)
