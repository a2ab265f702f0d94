tuff_library(tuff_runtime USES tuff_compiler_client Threads::Threads)
