tunewright_library(devices PUBLIC tw_workers PRIVATE tw_schedule tw_toml)
