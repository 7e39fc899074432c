#pragma once

#include "tests/workloads/source/kernel_cli.h"

#include <set>

namespace tw::test {

/// A kernel whose configs all have code of their own, and of which those with PACK have a part of their own.
struct PackedKernel : KernelCli {
    explicit PackedKernel(const std::string& packing = "volatile int packed = 1; n += packed - 1;",
                          const std::string& tiles = "[1, 2, 3]") {
        writeFile(folder / "k.c", concat("void scale(float* out, const float* in, int n) {\n"
                                         "    volatile int tile = TILE;\n"
                                         "    n += tile - TILE;\n"
                                         "#if PACK\n    ",
                                         packing,
                                         "\n#endif\n"
                                         "    for (int i = 0; i < n; ++i) out[i] = 2 * in[i];\n}\n"));
        writeFile(folder / "k.toml", concat("source = 'k.c'\nentry = 'scale'\n\n[knobs]\nPACK = [0, 1]\nTILE = ", tiles,
                                            " # rows\n", scaleArguments));
    }

    /// The configs of the trials after this one that went to a device or failed to build.
    std::set<std::string> ranAfter(std::int64_t trial) const {
        std::set<std::string> configs;
        for (const Trial& one : trials()) {
            if (one.id > trial && factOf(one.outcome, fact::sameAs).empty()) {
                configs.insert(textOf(one.config));
            }
        }
        return configs;
    }

    /// By config, of the trials that are not stale.
    std::map<std::string, std::string> currentStatuses() const {
        std::map<std::string, std::string> statuses;
        const std::vector<Trial> all = trials();
        const QJsonArray rows = (*this)("trials --study s.db --json").rows();
        for (qsizetype index = 0; index < rows.size(); ++index) {
            if (rows[index]["stale"].toString().isEmpty()) {
                statuses[textOf(all.at(index).config)] = nameOf(all.at(index).outcome.status);
            }
        }
        return statuses;
    }
};

} // namespace tw::test
