#pragma once

#include "engine/study/study.h"
#include "engine/trial/facts.h"
#include "tests/end_to_end/cli.h"
#include "tests/workloads/source/kernel_folder.h"

namespace tw::test {

/// The command line, with a real compiler, in a folder that holds k.toml and its study s.db.
struct KernelCli : Cli {
    /// A kernel `scale` that doubles its input, and first runs the statement that its one knob, CASE, selects.
    void writeCases(const std::vector<std::string>& statements, const std::string& prelude = {},
                    const std::string& keys = {}) const {
        std::string source = prelude + "\nvoid scale(float* out, const float* in, int n) {\n";
        for (std::size_t index = 0; index < statements.size(); ++index) {
            source += concat("#if CASE == ", index, "\n", statements[index], "\n#endif\n");
        }
        writeFile(folder / "k.c", source + "    for (int i = 0; i < n; ++i) out[i] = 2 * in[i];\n}\n");
        writeFile(folder / "k.toml", concat("source = 'k.c'\nentry = 'scale'\n", keys, "\n[knobs]\nCASE = 'range(",
                                            statements.size(), ")'\n", scaleArguments));
    }

    void edit(std::string_view name, const std::string& old, const std::string& with) const {
        writeFile(folder / name, replaced(contentsOf(folder / name), old, with));
    }

    Result tune(const QString& options = {}) const {
        return (*this)("tune k.toml --study s.db --trials 100 --tuner grid --build-timeout 60s --json " + options);
    }

    std::vector<Trial> trials() const { return Study(folder / "s.db").trials(); }

    /// The latest with such a config as "CASE=1".
    Trial trialOf(const std::string& config) const {
        Trial found{.outcome = {Status::Failed}};
        for (const Trial& trial : trials()) {
            found = textOf(trial.config) == config ? trial : found;
        }
        return found;
    }

    /// The status and the facts asked for, such as "crash signal=SIGSEGV".
    std::string summaryOf(int index, const std::vector<std::string_view>& facts = {}) const {
        const Outcome outcome = trialOf(concat("CASE=", index)).outcome;
        std::string text(nameOf(outcome.status));
        for (const std::string_view name : facts) {
            text += concat(" ", name, "=", factOf(outcome, name));
        }
        return text;
    }
};

} // namespace tw::test
