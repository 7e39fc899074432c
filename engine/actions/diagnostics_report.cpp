// The file that a user sends with a bug report.
#include "engine/actions/doctor.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/host.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/files.h"
#include "engine/trial/messages/bounded_log.h"

#include <QDir>
#include <QRegularExpression>
#include <QSysInfo>

namespace tw {
namespace {

constexpr std::string_view reportTitle = "Tunewright diagnostics\n";

std::string withoutUser(const std::string& said) {
    static constexpr auto options =
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::UseUnicodePropertiesOption;
    const auto replaceWord = [](QString& text, const QString& pattern, const char* with) {
        if (!pattern.isEmpty()) {
            text.replace(QRegularExpression(R"((?<![\p{L}\d<]))" + pattern + R"((?![\p{L}\d>]))", options), with);
        }
    };
    QString text = QString::fromStdString(validText(said));
    const QDir home = QDir::home();
    if (!home.isRoot()) {
        // With either separator, and with one that a log has doubled.
        const QString anySpelling = QRegularExpression::escape(home.path()).replace("\\/", R"([\\/]+)");
        text.replace(QRegularExpression(anySpelling + R"((?![\p{L}\d]))", options), "<home>");
    }
    // Windows also spells a home folder in short, as in C:\Users\JOANNA~1.
    text.replace(QRegularExpression(R"((?<=[\\/]Users[\\/])[^\\/\s]+~\d+)", options), "<user>");
    for (const QString& name : {home.dirName(), qEnvironmentVariable("USER"), qEnvironmentVariable("USERNAME")}) {
        replaceWord(text, QRegularExpression::escape(name), "<user>");
    }
    return text.toStdString();
}

std::string reportSection(std::string_view title, const NamedTexts& entries) {
    const auto lineOf = [](const auto& entry) {
        return concat(entry.first, ": ", join(split(trimmed(withoutUser(entry.second)), '\n'), "\n    "), "\n");
    };
    return entries.empty() ? "" : concat("\n== ", title, "\n", join(entries, "", lineOf));
}

NamedTexts versionsOf(const Diagnosis& diagnosis) {
    NamedTexts versions{{"Tunewright", TUNEWRIGHT_VERSION},
                        {"Qt", qVersion()},
                        {"LLVM", TUNEWRIGHT_LLVM_VERSION},
                        {"System", QString("%1, kernel %2, on %3")
                                       .arg(QSysInfo::prettyProductName(), QSysInfo::kernelVersion(),
                                            QSysInfo::currentCpuArchitecture())
                                       .toStdString()},
                        {"CPU", cpuName()}};
    if (diagnosis.device) {
        versions.emplace_back("Target", concat(nameOf(diagnosis.device->target), ", ",
                                               countText(diagnosis.device->cores, "logical core")));
    }
    for (const Gpu& gpu : diagnosis.gpus.gpus) {
        versions.emplace_back(gpu.key(), concat(gpu.identity(), ", built by ", gpu.compiler));
    }
    for (const std::string& lack : diagnosis.gpus.lacks) {
        versions.emplace_back("GPUs", lack);
    }
    return versions;
}

NamedTexts stagesOf(const Diagnosis& diagnosis) {
    NamedTexts stages;
    if (diagnosis.settingsError) {
        stages.emplace_back("settings", concat("BROKEN. ", diagnosis.settingsError->what()));
    }
    for (const StageReport& stage : diagnosis.stages) {
        stages.emplace_back(stage.stage, concat(stage.ok ? "ok, " : "BROKEN. ", stage.message.text(), "\n", stage.log));
    }
    for (const std::string& warning : diagnosis.warnings) {
        stages.emplace_back("warning", warning);
    }
    return stages;
}

} // namespace

void saveDiagnostics(const Diagnosis& diagnosis, const std::filesystem::path& file, const NamedTexts& seen) {
    QFile earlier(file);
    if (earlier.open(QIODevice::ReadOnly | QIODevice::Text) && earlier.size() > 0 &&
        earlier.read(std::ssize(reportTitle)).toStdString() != reportTitle) {
        throw InputError("would_overwrite", concat(file, " exists, and is no earlier report. Choose another name."));
    }
    earlier.close();
    const NamedTexts paths{{"Programs", pathText(executablePath().parent_path())},
                           {"Examples and runners", pathText(resourceFolder())},
                           {"Settings", diagnosis.settingsFile.empty() ? "none" : pathText(diagnosis.settingsFile)},
                           {"Temporary files", QDir::tempPath().toStdString()},
                           {"PATH", environmentVariable("PATH").value_or("")}};
    const auto functionLine = [](const BuildFunctionReport& one) {
        return std::pair(withoutUser(one.name), concat(one.usable ? "ok, " : "unusable. ", one.message));
    };
    writeBytes(std::filesystem::absolute(file),
               concat(reportTitle, reportSection("Versions", versionsOf(diagnosis)), reportSection("Paths", paths),
                      reportSection("Stages", stagesOf(diagnosis)),
                      reportSection("Build functions", transformed(diagnosis.buildFunctions, functionLine)),
                      reportSection("In the window", seen)));
}

} // namespace tw
