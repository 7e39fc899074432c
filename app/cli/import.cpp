#include "engine/actions/import/import.h"

#include "app/cli/command.h"
#include "app/cli/progress_line.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tw::cli {
namespace {

/// An import's progress and problems on standard error, as they come.
class Commentary {
public:
    void update(const ImportReport& report) {
        tellProblems(report);
        const std::string counts =
            concat(report.sum(&FileReport::records), " records, ", report.sum(&FileReport::failures), " failed, ",
                   report.sum(&FileReport::added), " new");
        const std::string line = report.following
                                     ? concat("Following: ", counts, ". Ctrl-C ends it.")
                                     : concat("Importing: ", static_cast<int>(report.fraction * 100), "%, ", counts);
        line_.update(line, line, report.following && !std::exchange(following_, true));
    }

    void finish(const ImportReport& report) {
        tellProblems(report);
        line_.clear();
        for (const FileReport& file : report.files) {
            if (file.unfinishedLine) {
                printNote(concat(file.file.filename(), ": line ", *file.unfinishedLine, " was not finished yet."));
            }
            if (const std::int64_t more = file.damagedCount - mostListed; more > 0) {
                printWarning(
                    concat(file.file.filename(), ": so are ", more, " more damaged lines; --json lists up to 1000."));
            }
        }
    }

private:
    void tellProblems(const ImportReport& report) {
        for (const FileReport& file : report.files) {
            const auto tell = [&](void (*say)(const Message&), const std::string& text) {
                if (told_.insert(concat(file.file, text)).second) {
                    line_.clear();
                    say(concat(file.file.filename(), ": ", text));
                }
            };
            for (const std::string& notice : file.notices) {
                tell(printNote, notice);
            }
            for (std::int64_t index = 0; index < std::min<std::int64_t>(mostListed, std::ssize(file.damaged));
                 ++index) {
                const DamagedLine& damage = file.damaged[index];
                tell(printWarning, concat("line ", damage.line, " is left out: ", damage.reason, "."));
            }
        }
    }

    static constexpr std::int64_t mostListed = 50;

    StatusLine line_{std::chrono::seconds(1)};
    bool following_ = false;
    std::set<std::string> told_;
};

Json jsonOf(const FileReport& file) {
    Json damaged = Json::array();
    for (const DamagedLine& damage : file.damaged) {
        damaged.push_back({{"line", damage.line}, {"reason", damage.reason}});
    }
    return {{"file", pathText(file.file)}, {"format", orNull(file.format)}, {"records", file.records},
            {"failures", file.failures},   {"added", file.added},           {"damaged_count", file.damagedCount},
            {"damaged", damaged},          {"notices", file.notices}};
}

void printReport(const ImportReport& report, bool json) {
    Json files = Json::array();
    for (const FileReport& file : report.files) {
        files.push_back(jsonOf(file));
        if (!json) {
            print(concat(printable(pathText(file.file.filename())), ": ", summaryText(file), "\n"));
        }
        if (file.records > 0 && file.failures == file.records && !report.cancelled) {
            printWarning(concat("Every trial in ", file.file.filename(), " failed; the failures command says how."));
        }
    }
    if (json) {
        print(documentOf({{"records", report.sum(&FileReport::records)},
                          {"failures", report.sum(&FileReport::failures)},
                          {"added", report.sum(&FileReport::added)},
                          {"damaged_count", report.sum(&FileReport::damagedCount)},
                          {"cancelled", report.cancelled},
                          {"files", files}}));
    }
}

ExitStatus runImport(const Arguments& arguments) {
    const ImportRequest request{.files = transformed(arguments.all("FILE"), pathFromText),
                                .study = arguments.study(),
                                .follow = arguments.has("--follow"),
                                .device = arguments.text("--device")};
    Commentary commentary;
    catchInterrupts();
    const ImportReport report = importFiles(request, [&](const ImportReport& progress) {
        commentary.update(progress);
        return !interrupted();
    });
    commentary.finish(report);
    printReport(report, arguments.json());
    if (report.cancelled) {
        printNote("Interrupted; what was read is kept, and importing again adds the rest.");
    }
    return report.cancelled || request.follow ? WasInterrupted : Done;
}

} // namespace

Command importCommand() {
    return {"import",
            "Add other tuners' logs, or other studies, to a study",
            "conv2d.log cache.json --study old_runs.tw",
            {{"FILE", "", "Logs of AutoTVM, auto_scheduler, MetaSchedule, Kernel Tuner, T4 or KTT, or studies",
              Parameter::Kind::Repeated},
             studyParameter(),
             {"--follow", "", "Keep reading as the logs are written, until Ctrl-C", Parameter::Kind::Flag},
             {"--device", "NAME", "What to call the machine that measured them"}},
            runImport};
}

} // namespace tw::cli
