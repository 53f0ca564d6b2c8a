bank:
  target: local
  outputs:
    local:
      type: duckdb
      path: bank.duckdb
      threads: 1
      config_options:
        autoinstall_known_extensions: false
        autoload_known_extensions: false
