#include "engine/toolchains/object_build.h"

#include "engine/toolchains/build_steps.h"
#include "engine/toolchains/placeholders.h"
#include "engine/trial/messages/announcements.h"

namespace tw {

void buildObject(const BuildFunction& function, ObjectBuild& build, Outcome& outcome) {
    std::vector<std::string> objects = {build.object};
    outcome.phase = Phase::Link;
    if (function.command.empty() && function.compiler.command.empty() && function.output != OutputFormat::Tar) {
        build.link(objects);
        return;
    }
    SourceBuild job = build.job;
    job.module = std::filesystem::absolute(job.module);
    BuildSteps steps(function, job, outcome);
    job.sources = {steps.files().write(job.target.os == Os::Windows ? ".obj" : ".o", build.object)};
    if (!function.command.empty()) {
        std::filesystem::path ir;
        if (usesPlaceholder(function.command, "ir")) {
            ir = steps.files().write(".ll", build.ir());
            keepSource(outcome, ir);
        }
        objects = steps.runOwnCommand(ir, steps.files().name(".d"));
    } else if (function.output == OutputFormat::Tar) {
        objects = steps.throughArchive(objects);
    } else {
        steps.linkWithCompiler(job.sources);
        objects.clear();
    }
    if (!objects.empty()) {
        outcome.phase = Phase::Link;
        build.link(objects);
    }
    if (objects.size() == 1) {
        build.object = objects.front();
    }
    steps.checkExports();
}

} // namespace tw
