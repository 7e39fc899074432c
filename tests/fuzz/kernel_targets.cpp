#include "engine/actions/start/kernel_draft.h"
#include "engine/base/qt/toml_edit.h"
#include "engine/base/text.h"
#include "engine/workloads/proposal/proposal.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/source/wrapper.h"
#include "tests/fuzz/checks.h"

namespace tw::fuzz {
namespace {

void checkKernels(const std::filesystem::path& file) {
    const std::vector<KernelFile> sizes = readKernelSizes(file);
    const std::string fingerprint = Fingerprint(sizes).text();
    require(Fingerprint(fingerprint).text() == fingerprint, "a fingerprint reads back");
    requireReadsAgain("the summary", [&] { summaryOf(workloadOf(sizes)); });
    for (const KernelFile& kernel : sizes) {
        require(kernel.space.isValid(kernel.space.baseline), "the baseline is valid");
        if (kernel.program) {
            commandsOf(*kernel.program, kernel.baseline(), file.parent_path(), file.parent_path() / "dir");
            require(programFromStored(storedTextOf(*kernel.program)).has_value(), "a study can keep the program");
        } else if (kernel.gpu) {
            require(!gpuBuildFor(kernel, kernel.call.entry, kernel.baseline()).program.code.empty(), "there is code");
        } else {
            require(wrapperSource(kernel, kernel.call.entry).find("tw_call") != std::string::npos,
                    "there is a wrapper");
            flagsOf(kernel.flags, kernel.baseline(), kernel.knobKinds);
        }
    }
}

/// Gives each part of the bytes to a file, and returns the first.
std::filesystem::path filesWith(std::string_view bytes, const std::vector<const char*>& names) {
    const std::vector<std::string> parts = partsOf(bytes, names.size());
    for (std::size_t index = 1; index < names.size(); ++index) {
        fileWith(names[index], parts[index]);
    }
    return fileWith(names.front(), parts.front());
}

} // namespace

Verdict fuzzKernelFile(std::string_view bytes) {
    const auto file = filesWith(bytes, {"kernel.toml", "kernel.c", "t1.json", "values.npy", "kernel.h"});
    return verdictOf([&] { checkKernels(file); });
}

Verdict fuzzT1Kernel(std::string_view bytes) {
    const auto file = filesWith(bytes, {"t1.json", "kernel.cl"});
    return verdictOf([&] { checkKernels(file); });
}

/// The form changes the first part's fields to the second's.
Verdict fuzzKernelForm(std::string_view bytes) {
    const std::vector<std::string> parts = partsOf(bytes, 2);
    return verdictOf([&] {
        const KernelDraft before = draftOf(parts[0]);
        require(withChanges(parts[0], before, before) == parts[0], "an untouched form changes nothing");
        KernelDraft after = draftOf(parts[1]);
        for (std::size_t index = 0; index < after.knobs.size(); ++index) {
            after.knobs[index].origin = index < before.knobs.size() ? before.knobs[index].origin : "";
        }
        const std::string changed = withChanges(parts[0], before, after);
        requireReadsAgain(changed, [&] { tomlKeys(changed, {}); });
    });
}

/// The first line is the source's suffix.
Verdict fuzzSource(std::string_view bytes) {
    for (const std::string suffix : {".c", ".cpp", ".cl", ".cu"}) {
        if (bytes.starts_with(suffix + '\n')) {
            const auto file = fileWith(("source" + suffix).c_str(), bytes.substr(suffix.size() + 1));
            return verdictOf<Error>([&] {
                const Proposal proposal = analyseSource({file});
                requireReadsAgain(proposal.text, [&] { draftOf(proposal.text); });
            });
        }
    }
    return Verdict::OtherFormat;
}

} // namespace tw::fuzz
