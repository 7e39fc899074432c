#pragma once

#include "engine/base/text.h"

#include <fstream>

// Records as the other tuners write them. Qt's moc misreads raw strings, so it is spared these.
#ifndef Q_MOC_RUN
namespace tw::test {

struct TvmRecord {
    int tile = 1;
    double seconds = 0.001;
    int error = 0;
    std::string target = "llvm";
    std::string name = "dense_pack.x86";
    std::string arguments = R"([["TENSOR", [8, 16], "float32"], ["TENSOR", [32, 16], "float32"], null, "float32"])";
};

inline std::string lineOf(const TvmRecord& record) {
    return concat(R"({"input": [")", record.target, R"(", ")", record.name, R"(", )", record.arguments,
                  R"(, {}], "config": {"index": 0, "code_hash": null, "entity": [["tile_x", "sp", [-1, )", record.tile,
                  R"(]]]}, "result": [[)", record.error == 0 ? record.seconds : 1e9, "], ", record.error, ", 1.5, ",
                  1600000000 + record.tile, R"(.5], "version": 0.2, "tvm_version": "0.10.0"})", "\n");
}

/// A convolution with a kernel of this size.
inline std::string metaScheduleRecord(int workload, int size, double seconds) {
    return concat("[", workload, R"(, [[[["GetBlock", [], ["conv2d", "main"], ["b0"]]], []], [)", seconds,
                  R"(], {"kind": "llvm"}, [["TENSOR", "float32", [1, 4, 8, 8]], ["TENSOR", "float32", [4, 4, )", size,
                  ", ", size, R"(]], ["TENSOR", "float32", [1, 4, 8, 8]]]]])", "\n");
}

inline std::string cacheStart() {
    return R"({"device_name": "GPU", "kernel_name": "add", "problem_size": 100, "tune_params_keys": ["x"],)"
           "\n"
           R"("tune_params": {"x": [1, 2, 3]}, "cache": {)";
}

inline std::string cacheEntry(int x) {
    return concat("\n\"", x, R"(": {"x": )", x, R"(, "time": )", x, R"(.5, "GFLOP/s": 7.5},)");
}

inline void appendTo(const std::filesystem::path& file, const std::string& text) {
    std::ofstream(file, std::ios::binary | std::ios::app) << text;
}

} // namespace tw::test
#endif
