#include "engine/actions/inspect/faults.h"
#include "engine/actions/inspect/rebuilt_trial.h"
#include "engine/actions/inspect/sanitizer_output.h"
#include "engine/base/error.h"
#include "engine/base/qt/template_text.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/files.h"
#include "engine/trial/byte_products.h"
#include "engine/trial/facts.h"
#include "engine/trial/fault_facts.h"

#include <QRegularExpression>

#include <algorithm>

namespace tw {
namespace {

// The runner's buffers end at guard pages, but only at a multiple of 64 bytes. These end where they should.
constexpr std::string_view sanitizedDriver = R"(#define _POSIX_C_SOURCE 200112L
#define _CRT_SECURE_NO_WARNINGS
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if !defined __SANITIZE_ADDRESS__ && !__has_feature(address_sanitizer)
#error The compiler ignores the option.
#endif

void tw_call(void* const* arguments);

static const size_t sizes[] = {@SIZES@};
enum { COUNT = sizeof sizes / sizeof sizes[0] };
static void* buffers[COUNT];

int main(void) {
    for (int i = 0; i < COUNT; ++i) {
#ifdef _WIN32
        buffers[i] = _aligned_malloc(sizes[i], 64);
#else
        buffers[i] = posix_memalign(&buffers[i], 64, sizes[i]) == 0 ? buffers[i] : NULL;
#endif
        fprintf(stderr, "tw-buffer %llx\n", (unsigned long long)(uintptr_t)buffers[i]);
    }
    /* Twice, since a kernel may keep state from call to call. */
    for (int call = 0; call < 2; ++call) {
        for (int i = 0; i < COUNT; ++i) {
            char name[32];
            snprintf(name, sizeof name, "%d.bin", i);
            FILE* file = fopen(name, "rb");
            memset(buffers[i], 0xff, sizes[i]);
            if (file && (fread(buffers[i], 1, sizes[i], file) != sizes[i] || fclose(file) != 0)) {
                return 2;
            }
        }
        tw_call(buffers);
    }
    return 0;
}
)";

/// Builds the trial as a program with a driver, runs it, and reads what it prints.
class SanitizedRun {
public:
    explicit SanitizedRun(const RebuiltTrial& trial) : trial_(trial) {
        BuildModule request = trial.buildThatFailed();
        if (!request.function.command.empty()) {
            throw InputError("no_sanitizer",
                             concat("This kernel is built by your build function ", request.function.name,
                                    ", which cannot be asked for AddressSanitizer. Save a ",
                                    "reproduction, and build that with it."));
        }
        function_ = std::move(request.function);
        build_ = std::move(request.kernel.value());
        arguments_ = trial.open()->call().value().arguments;
        build_.module = folder() / (build_.target.os == Os::Windows ? "sanitized.exe" : "sanitized");
    }

    SanitizerReport run() {
        compile();
        const int draw = factOf(trial_.stored().trial.outcome, drawFact).empty() ? 0 : 1;
        for (std::size_t index = 0; index < arguments_.size(); ++index) {
            if (const Argument& one = arguments_[index]; one.role != Role::Output && one.role != Role::Scratch) {
                writeBytes(folder() / concat(index, ".bin"), initialBytes(one, draw));
            }
        }
        NamedTexts environment = function_.compiler.environment; // MSVC's PATH leads to the sanitizer's library.
        environment.emplace_back("OMP_NUM_THREADS", concat(trial_.stored().run.conditions.threads));
        environment.insert(environment.end(), function_.environment.begin(), function_.environment.end());
        // Its own way to find lines needs a tool that may be missing.
        environment.emplace_back("ASAN_OPTIONS", "symbolize=0:detect_leaks=0:color=never:print_legend=0:redzone=512:"
                                                 "handle_abort=1:handle_sigill=1:abort_on_error=0");
        // It reads these too, and a user's could send its report elsewhere.
        environment.insert(environment.end(), {{"LSAN_OPTIONS", ""}, {"UBSAN_OPTIONS", ""}});
        const double limit =
            std::max(RebuiltTrial::patienceSeconds, 10 * trial_.options().runTimeoutSeconds.value_or(0));
        const std::optional<ProgramEnd> end =
            trial_.askExaminer(RunProgram{{pathText(build_.module)}, environment, folder()}, limit);
        if (!end) {
            throw WorkError("sanitizer_timeout", concat("Under AddressSanitizer the kernel ran for ", limit,
                                                        " s without an end or an error."));
        }
        return reportOf(*end);
    }

private:
    std::filesystem::path folder() const { return trial_.module().parent_path(); }

    ProgramEnd runCompiler(const Words& command) const {
        NamedTexts environment = {{"TMPDIR", pathText(folder())}, {"TMP", pathText(folder())}, {"LANGUAGE", "en"}};
        for (const NamedTexts* more : {&function_.compiler.environment, &function_.environment}) {
            environment.insert(environment.end(), more->begin(), more->end());
        }
        return trial_
            .askExaminer(RunProgram{command, environment, build_.mainSource().parent_path()},
                         RebuiltTrial::patienceSeconds)
            .value_or(ProgramEnd{"took too long"});
    }

    void compile() {
        static const QRegularExpression lacksLibrary("libasan|-lasan|clang_rt|__asan_");
        const Compiler& compiler = function_.compiler;
        const Words flags = compiler.dialect == Compiler::Dialect::Msvc
                                ? Words{"/fsanitize=address"}
                                : Words{"-fsanitize=address", "-fno-omit-frame-pointer"};
        SourceBuild driver{.sources = {folder() / "driver.c"}, .flags = flags, .target = build_.target};
        addLineTables(function_, driver);
        append(build_.flags, driver.flags);
        append(build_.libraries, trial_.toolSettings().worker.libraries);
        build_.macros.emplace_back("main", "tw_main_of_source");

        const std::filesystem::path object = folder() / "driver.obj";
        writeBytes(driver.sources.front(),
                   filled(sanitizedDriver, {{"SIZES", join(arguments_, ", ", &Argument::bytes)}}));
        ProgramEnd end = runCompiler(compileCommand(compiler, driver, driver.sources.front(), object));
        const bool knowsOption = end.failure.empty();
        end = knowsOption ? runCompiler(programCommand(compiler, build_, object)) : end;
        if (end.failure.empty()) {
            return;
        }
        const std::optional<Diagnostic> error = firstError(parseDiagnostics(end.printed));
        const std::string said = error ? textOf(*error) : "The compiler " + end.failure + '.';
        if (!knowsOption || QString::fromStdString(end.printed).contains(lacksLibrary)) {
            throw WorkError("no_sanitizer", concat(compiler.version,
                                                   " has no AddressSanitizer here. Install its library, "
                                                   "or choose another compiler in the kernel file. ",
                                                   said));
        }
        throw WorkError("build_failed", "The kernel does not build with AddressSanitizer. " + said);
    }

    SanitizerReport reportOf(const ProgramEnd& end) const {
        const SanitizerOutput output = readSanitizerOutput(end.printed, arguments_);
        if (output.summary.empty() && !output.hasStarted) {
            throw WorkError("no_sanitizer", concat("AddressSanitizer does not work on this machine: the program ",
                                                   end.failure, ". ", output.lines.front().text));
        }
        if (output.summary.empty()) {
            return {false,
                    end.failure.empty() ? "AddressSanitizer found no bad use of memory."
                                        : concat("AddressSanitizer found nothing, but the kernel ", end.failure, "."),
                    {},
                    join(output.lines, "\n", &SanitizerOutput::Line::text)};
        }

        const LocatedCode located = trial_.askExaminer(LocateCode{build_.module, output.addresses, false});
        std::vector<std::vector<StackFrame>> firstStack;
        SanitizerReport report{true, output.summary};
        auto next = located.frames.begin();
        for (const SanitizerOutput::Line& line : output.lines) {
            if (line.frame.empty()) {
                report.text += line.text + '\n';
                continue;
            }
            for (const StackFrame& frame : *next) {
                report.text += concat("    #", line.frame, " ", nameOf(frame),
                                      frame.line > 0 ? " at " + placeOf(frame) : "", "\n");
            }
            if (line.isInFirstStack) {
                firstStack.push_back(*next);
            }
            ++next;
        }
        report.stack = sourceStackOf(firstStack, build_);
        return report;
    }

    const RebuiltTrial& trial_;
    BuildFunction function_;
    SourceBuild build_;
    std::vector<Argument> arguments_;
};

} // namespace

SanitizerReport sanitizeTrial(const Study& study, std::int64_t trial, const InspectionOptions& options) {
    const RebuiltTrial rebuilt(study, trial, options);
    if (!rebuilt.stored().isBuiltFromSource() || rebuilt.stored().isOnGpu()) {
        throw InputError("no_sanitizer", "AddressSanitizer needs a C or C++ source, and this kernel has none.");
    }
    if (const Target& target = rebuilt.stored().run.conditions.target;
        !canRun(withByteProducts(hostTarget()), target)) {
        throw InputError("no_sanitizer", concat("The trial's code is for ", nameOf(target), ", which this machine ",
                                                "cannot run. Save a reproduction, and build that on the device."));
    }
    SanitizerReport report = SanitizedRun(rebuilt).run();
    if (!rebuilt.caveatWithTools().empty()) {
        report.stack.caveat =
            "The kernel's files or its compiler have changed since the trial; it ran as they are now.";
    }
    return report;
}

} // namespace tw
