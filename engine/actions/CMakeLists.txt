tunewright_library(actions PUBLIC tw_tuning)
target_compile_definitions(tw_actions PRIVATE TUNEWRIGHT_LLVM_VERSION="$<TARGET_PROPERTY:tw_llvm,LLVM_VERSION>")
