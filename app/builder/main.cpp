// Without arguments, a worker that builds what its parent asks for. With them, it builds or lists one config by hand.
#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/llvm/binary_file.h"
#include "engine/compiler/llvm/build.h"
#include "engine/compiler/llvm/examiner.h"
#include "engine/toolchains/programs/program_runner.h"
#include "engine/trial/blas.h"
#include "engine/trial/choices.h"
#include "engine/trial/messages/serve.h"

#include <QCommandLineParser>
#include <QCoreApplication>

#include <iostream>

using namespace tw;

namespace {

BuildReply listOwnKernel(const ListCode& request) {
    try {
        return {.listing = listSource(request.build.function, *request.build.kernel, request.listing)};
    } catch (const WorkError& error) {
        return {{Status::BuildError, Phase::Compile, error.what()}};
    }
}

std::string answer(std::string_view bytes) {
    const BuildRequest request = decodeBuildRequest(bytes);
    if (const auto* module = std::get_if<BuildModule>(&request); module != nullptr && module->kernel) {
        return encode(buildSources(module->function, *module->kernel, readBinary));
    }
    if (const auto* module = std::get_if<BuildModule>(&request); module != nullptr && module->program) {
        return encode(buildProgram(*module->program, module->module));
    }
    const auto* list = std::get_if<ListCode>(&request);
    return encode(list != nullptr && list->build.kernel ? listOwnKernel(*list) : build(request));
}

void printSpace(const Space& space) {
    for (const Knob& knob : space.knobs) {
        const auto valueText = [](const KnobValue& value) { return textOf(value); };
        std::cout << knob.name << ": " << join(knob.values, " ", valueText) << "\n";
    }
    std::cout << "baseline: " << textOf(space.configAt(space.baseline)) << "\n";
    for (const Point& point : space.suggestions) {
        std::cout << "suggestion: " << textOf(space.configAt(point)) << "\n";
    }
}

int buildByHand(const QStringList& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription("Lists an operator's knobs, or builds one of its configs.");
    parser.addHelpOption();
    parser.addPositionalArgument("operator", "Such as dense:m=8,n=64,k=64.");
    parser.addOptions(
        {{"config", "Knobs that differ from the baseline, such as unroll=2,tile_rows=4.", "knobs"},
         {"target", "The default is this machine.", "target", QString::fromStdString(nameOf(hostTarget()))},
         {"threads", "The kernel's threads.", "count", "1"},
         {"blas", "Offer the algorithm blas, and link this library where the target is not macOS.", "name"},
         {"print", "knobs, ir or assembly.", "what", "knobs"},
         {"out", "Write the module, and print the prefix of its functions.", "file"}});
    parser.process(arguments);
    const auto option = [&](const char* name) { return parser.value(name).toStdString(); };
    const std::string print = option("print");
    const int threads = parser.value("threads").toInt();
    if (parser.positionalArguments().size() != 1 || threads < 1 || threads > 1024 ||
        (print != "knobs" && print != "ir" && print != "assembly")) {
        parser.showHelp(2);
    }

    const Operator op = parseOperator(parser.positionalArguments().front().toStdString());
    const Target target = parseTarget(option("target"), hostTarget().os);
    const std::string blas = blasOn(target.os, option("blas"));
    const Space space = scheduleSpace(op, {.target = target, .threads = threads, .blas = !blas.empty()});
    const BuildModule request{specOf(op),
                              space.configAt(parsePoint(space, option("config"))),
                              target,
                              threads,
                              pathFromText(option("out")),
                              BuildFunction{.blas = blas}};
    if (parser.isSet("out")) {
        const BuildReply reply = build(request);
        if (!reply.outcome.ok()) {
            throw WorkError("build_failed", reply.outcome.log);
        }
        std::cout << reply.object.symbol << "\n";
    } else if (print == "knobs") {
        printSpace(space);
    } else {
        std::cout << listing(request, print == "ir" ? Listing::Ir : Listing::Assembly);
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    if (argc == 1) {
        return serveJobs(answer);
    }
    if (argc == 2 && argv[1] == examinerArgument) {
        return serveJobs(examine);
    }
    if (argc == 2 && argv[1] == programRunnerArgument) {
        return serveProgramRuns();
    }
    try {
        return buildByHand(QCoreApplication::arguments());
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
        return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
    }
}
