#pragma once

#include "tests/workloads/source/kernel_cli.h"

#include <QTest>

namespace tw::test {

struct GpuCli : KernelCli {
    bool has(const QString& key) const { return (*this)("devices --json").out.contains('"' + key + '"'); }

    /// As writeCases(), in OpenCL. Line 3 is the first case's.
    void writeOpenCl(const std::vector<std::string>& statements, const std::string& knobs = "BLOCK = [32]") const {
        std::string source =
            "__kernel void scale(__global float* out, __global const float* in, int n) { int i = get_global_id(0);\n";
        for (std::size_t index = 0; index < statements.size(); ++index) {
            source += concat("#if CASE == ", index, "\n", statements[index], "\n#endif\n");
        }
        writeFile(folder / "k.cl", source + "    if (i < n) out[i] = 2 * in[i];\n}\n");
        writeFile(folder / "k.toml",
                  concat("source = 'k.cl'\nentry = 'scale'\n[knobs]\nCASE = 'range(", statements.size(), ")'\n", knobs,
                         "\n[launch]\nproblem = ['n']\nblock = ['BLOCK']\n", scaleArguments));
    }

    QString messageOf(const std::string& config) const {
        return QString::fromStdString(trialOf(config).outcome.message);
    }
    std::string statusOf(const std::string& config) const {
        return std::string(nameOf(trialOf(config).outcome.status));
    }
};

} // namespace tw::test
