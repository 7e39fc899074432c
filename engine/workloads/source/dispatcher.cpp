// The library of a kernel with [sizes]: each size's module as it was timed, and a small entry that picks among them.
#include "engine/base/error.h"
#include "engine/base/qt/template_text.h"
#include "engine/toolchains/tool_process.h"
#include "engine/workloads/source/shipment.h"
#include "engine/workloads/source/size_checker.h"
#include "engine/workloads/source/source_library.h"
#include "engine/workloads/source/wrapper.h"
#include "templates.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

/// The modules that the entry loads. A name is a hash of the code, so no entry can load another export's.
class LoadedParts {
public:
    LoadedParts(const std::string& name, Os os) : prefix_(LibraryLayout(name, os).partPrefix), os_(os) {}

    std::ptrdiff_t add(const std::string& module) {
        const std::string path = concat(prefix_, shortHash(module), sharedLibrarySuffix(os_));
        const auto position = std::ranges::find(files_, path, &LibraryFile::path) - files_.begin();
        if (position == std::ssize(files_)) {
            files_.push_back({path, module});
        }
        return position;
    }

    const std::vector<LibraryFile>& files() const { return files_; }

private:
    std::string prefix_;
    Os os_;
    std::vector<LibraryFile> files_;
};

std::string rangeInC(const ScalarRange& range) {
    const std::string scalar = concat("tw_v[", range.position, "]");
    return concat(scalar, " >= ", range.low, ".0 && ",
                  range.high == ScalarRange::unbounded ? "" : concat(scalar, " <= ", range.high, ".0 && "));
}

std::string servedCalls(const KernelFile& kernel, const Reach& reach, const std::vector<std::string>& rules) {
    const std::string ranges = join(reach.ranges, ", ", [&](const ScalarRange& range) {
        const std::string& name = kernel.scalars.names[range.position];
        return range.low == range.high                ? concat(name, "=", range.low)
               : range.high == ScalarRange::unbounded ? concat(name, " from ", range.low, " up")
                                                      : concat(name, " from ", range.low, " to ", range.high);
    });
    if (!reach.confinement.empty()) {
        return concat("only ", ranges, ", since ", reach.confinement);
    }
    return concat(ranges, rules.empty() ? "" : ", where ", join(rules, " and "),
                  reach.failures.empty() ? "" : "; it fails at ", join(reach.failures, ", "));
}

Fields callFields(const KernelFile& kernel) {
    std::vector<std::string> parameters, addresses, scalars;
    for (const Argument& argument : kernel.call.arguments) {
        const bool isScalar = argument.role == Role::Scalar;
        const std::string name = concat("tw_", parameters.size());
        parameters.push_back(concat(isScalar ? cTypeOf(argument.type) : "void*", " ", name));
        addresses.push_back(concat(isScalar ? "&" : "", name));
        if (isScalar) {
            scalars.push_back("(double)" + name);
        }
    }
    const auto positionOf = [&](const auto& size) {
        return std::ranges::find(kernel.scalars.names, size.first) - kernel.scalars.names.begin();
    };
    const auto undefine = [](const auto& macro) { return concat("#undef ", macro.first); };
    return {{"ENTRY", kernel.call.entry},
            {"PARAMETERS", join(parameters, ", ")},
            {"ADDRESSES", join(addresses, ", ")},
            {"SCALARS", join(scalars, ", ")},
            {"SIZES", join(kernel.size, ", ", positionOf)},
            {"UNDEFINE", join(macrosOf(kernel.baseline(), kernel.knobKinds), "\n", undefine)}};
}

/// A constraint's `*` is worth keeping, and ends no comment if a space follows it.
std::string headerComment(const std::string& lines) {
    return join(split(lines, '\n'), "", [](const std::string& line) {
        const auto spaced = [](const std::string& piece) {
            return concat(piece.starts_with('/') ? " " : "", commentText(piece), piece.ends_with('/') ? " " : "");
        };
        return concat(" * ", join(split(line, '*'), "*", spaced), "\n");
    });
}

std::vector<KernelFile> presentSizes(const Study& study, const Run& run) {
    const std::filesystem::path file = pathFromText(study.workload(run.workload).source);
    if (std::error_code absent; !std::filesystem::is_regular_file(file, absent)) {
        throw InputError("nothing_to_export", {"The kernel file '", file,
                                               "' is gone, so the winners cannot be checked at other sizes. Put it "
                                               "back, or export one size alone",
                                               Remedy{Remedy::WithOption, {"task"}}, "."});
    }
    return readKernelSizes(file);
}

std::int64_t baselineTrialOf(const std::vector<Pick>& picks) {
    const auto found = std::ranges::find_if(picks, [](const Pick& pick) { return pick.lead().baseline.has_value(); });
    if (found == picks.end()) {
        throw InputError("nothing_to_export",
                         {"The baseline failed, so nothing could serve the sizes that no winner may. Mend it, or "
                          "export one size alone",
                          Remedy{Remedy::WithOption, {"task"}}, "."});
    }
    return found->lead().baseline->trial;
}

/// `sizes` are those at which it, or the reference, failed.
void noticeBaseline(const KernelFile& kernel, std::vector<std::string> sizes, std::vector<std::string>& sentences) {
    constexpr std::size_t mostShown = 3;
    if (const std::vector<std::string> rules = CallRules(kernel, kernel.baseline()).inC().texts; !rules.empty()) {
        sentences.push_back(concat("The baseline serves even the calls that break its own constraints (",
                                   join(rules, " and "), "), where it may be wrong."));
    }
    if (!sizes.empty()) {
        sizes.resize(std::min(sizes.size(), mostShown));
        sentences.push_back(concat("The baseline or the reference fails at sizes such as ", join(sizes, "; "),
                                   ". The library may be wrong there too."));
    }
}

} // namespace

void addDispatcher(Library& library, const Study& study, const std::vector<Pick>& picks,
                   const LibraryRequest& request) {
    const Run run = runOfTrial(study, picks.front().trial);
    const std::vector<KernelFile> sizes = presentSizes(study, run);
    const std::int64_t baselineTrial = baselineTrialOf(picks);
    if (request.preview) {
        return;
    }
    const std::string baseline = moduleOfTrial(study, baselineTrial, request, library);
    const double slowest = std::ranges::max(transformed(
        picks, [](const Pick& pick) { return std::max(pick.lead().seconds, pick.baselineSeconds().value_or(0)); }));
    SizeChecker checker(sizes.front(), run, baseline, slowest, request);
    LoadedParts parts(request.name, library.target.os);
    parts.add(baseline);

    Fields fields = callFields(sizes.front());
    std::vector<std::string> unsound;
    for (std::size_t index = 0; index < picks.size(); ++index) {
        const Trial& trial = picks[index].trial;
        const KernelFile kernel = readKernelOfTask(sizes.front().file, trial.task);
        request.onStage(concat("Checking the kernel of ", sizeText(kernel.size), " at other sizes (", index + 1, " of ",
                               picks.size(), ")"));
        const std::string module = moduleOfTrial(study, trial.id, request, library);
        const Reach reach = reachOf(sizes, kernel, trial.config, checker.probeFor(module, trial.baseline));
        const CallRules::Translation rules = CallRules(kernel, trial.config).inC();
        fields["CASES"] += concat("    case ", index, ":\n        return ", join(reach.ranges, "", rangeInC),
                                  rules.code, " && !tw_doubt;\n");
        const auto logarithm = [](const auto& size) { return std::log(static_cast<double>(size.second)); };
        fields["WINNERS"] += concat("{", parts.add(module), ", {", join(kernel.size, ", ", logarithm), "}}, ");

        if (!picks[index].lead().baseline) {
            unsound.push_back(sizeText(kernel.size));
        }
        ExportedKernel& exported = library.kernels[index];
        exported.serves = servedCalls(kernel, reach, rules.texts);
        if (!reach.confinement.empty() || !reach.failures.empty()) {
            library.notices.emplace_back("The kernel of ", sizeText(kernel.size), " serves ", exported.serves, ".");
        }
    }
    std::vector<std::string> sentences{
        concat("The baseline, trial ", baselineTrial, ", serves every call that no size's kernel may.")};
    append(unsound, checker.unsoundSizes());
    noticeBaseline(sizes.front(), std::move(unsound), sentences);
    library.notices.insert(library.notices.end(), sentences.begin(), sentences.end());

    const auto quotedName = [](const LibraryFile& part) {
        return concat('"', pathFromText(part.path).filename(), '"');
    };
    fields.insert({{"NAME", request.name},
                   {"FILES", join(parts.files(), ", ", quotedName)},
                   {"BINDS_LOOSELY", checker.hasOwnBuildFunction() ? "1" : "0"}});
    const std::vector<std::string> functions{fields["ENTRY"], request.name + "_load_error"};
    const std::string entry = checker.buildGlue(filled(templates::sizes_c_in, fields), functions);
    const std::vector<std::string> needed =
        addShipment(library, {functions, entry, parts.files(), sizes.front()}, request);
    library.notices.emplace_back("Ship all ", needed.size(), " files that the header lists in one folder.");

    const auto described = [&](ExportedKernel kernel) {
        kernel.speed = concat(fixedText(kernel.seconds.value_or(0) * 1e6, 2), " us a call");
        return descriptionOf(kernel);
    };
    const Fields header{
        {"NAME", request.name},
        {"TARGET", nameOf(library.target)},
        {"ISA", nameOf(library.target.isa)},
        {"PROTOTYPE", exportedPrototype(summaryOf(study.workload(run.workload)))},
        {"KERNELS", headerComment(concat(join(library.kernels, "\n", described), "\n", join(sentences, "\n")))},
        {"FILES", headerComment("  " + join(needed, "\n  "))}};
    library.contents.insert(
        library.contents.begin(),
        {LibraryFile{LibraryLayout(request.name, library.target.os).header, filled(templates::sizes_h_in, header)},
         LibraryFile{concat("include/", request.name, "_knobs.h"), filled(templates::sizes_knobs_h_in, header)}});
}

} // namespace tw
