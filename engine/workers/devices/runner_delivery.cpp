#include "engine/workers/devices/runner_delivery.h"

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/trial/target.h"
#include "engine/workers/programs.h"

#include <QCryptographicHash>
#include <QFile>
#include <QRegularExpression>

#include <map>
#include <mutex>
#include <utility>

namespace tw {
namespace {

namespace fs = std::filesystem;

// It has no single quote, backslash or '!', and every line ends so that the lines can be joined.
constexpr std::string_view script = R"sh(
case $1 in /*) folder=$1;; *) folder=$HOME/$1;; esac; shift;
start() { exec "$@" "$runner" --started-as "$@" "$runner"; };
fetch() {
    echo tunewright-send;
    if [ $coded = 0 ]; then head -c $size; else head -c $coded | base64 -d; fi >"$runner" &&
        [ $(wc -c <"$runner") -eq $size ] && "$@" "$runner" --version </dev/null >/dev/null;
};
make_in() { runner=$(mktemp "$1/tunewright.XXXXXX") && chmod 700 "$runner" && { [ -x "$runner" ] || { rm -f "$runner"; false; }; }; };
echo; echo "tunewright-system $(uname -sm)";
while read name size coded keep; do
    runner=$folder/$name;
    if [ -x "$runner" ]; then start "$@"; fi;
    if [ $keep = no ] && [ -d /proc/self/fd ]; then
        make_in "${TMPDIR:-/tmp}" 2>/dev/null || make_in "${folder%/*}" 2>/dev/null || make_in "$HOME" || exit 126;
        { rm -f "$runner"; runner=/proc/self/fd/9; fetch "$@" && start "$@"; } 9<"$runner";
    else
        mkdir -p "$folder" && make_in "$folder" || exit 126;
        if fetch "$@"; then mv "$runner" "$folder/$name" && runner=$folder/$name && start "$@"; fi;
        rm -f "$runner";
    fi;
    echo tunewright-unfit;
done
)sh";

constexpr std::string_view systemMark = "tunewright-system ";

QByteArray contentsOf(const fs::path& runner) {
    QFile file(runner);
    if (!file.open(QIODevice::ReadOnly)) {
        throw WorkError("no_runner", concat("cannot be sent ", runner, " (", file.errorString().toStdString(),
                                            "); install Tunewright again"));
    }
    return file.readAll();
}

/// Many devices ask for the same at once, and lost ones again and again.
std::string fingerprintOf(const fs::path& runner) {
    static std::mutex mutex;
    static std::map<std::pair<fs::path, fs::file_time_type>, std::string> known;
    const std::scoped_lock lock(mutex);
    std::error_code ignored;
    std::string& print = known[{runner, fs::last_write_time(runner, ignored)}];
    if (print.empty()) {
        print = QCryptographicHash::hash(contentsOf(runner), QCryptographicHash::Sha1).toHex().left(16).toStdString();
    }
    return print;
}

/// From what `uname -sm` printed. It becomes part of a local file's name, so it keeps only letters and digits.
std::string platformOf(std::string_view system, DeviceKind kind) {
    static const QRegularExpression other("[^a-z0-9_ ]");
    const QString words = QString::fromStdString(std::string(system.substr(0, 60))).toLower().remove(other);
    const QString os = kind == DeviceKind::Adb ? "android" : words.section(' ', 0, 0).replace("darwin", "macos");
    const QString cpu = words.section(' ', 1, 1).replace("arm64", "aarch64").replace("amd64", "x86_64");
    return (os + "-" + cpu).toStdString();
}

/// adb on Windows alters line ends, and stops at a byte that ends a text file there.
bool travelsAsText(const DeviceSpec& spec) {
    return spec.kind == DeviceKind::Adb;
}

std::string hostPlatform() {
    return concat(nameOf(hostTarget().os), hostTarget().isArm() ? "-aarch64" : "-x86_64");
}

} // namespace

std::string fetchingScript() {
    return QByteArray(script.data(), static_cast<qsizetype>(script.size())).simplified().toStdString();
}

std::vector<fs::path> runnersFor(const std::string& platform) {
    // With the device's own C library, the user's kernels can call into it. The static runner starts anywhere.
    std::vector<std::string> suffixes = {concat("-", platform, "-glibc"), concat("-", platform)};
    if (constexpr std::string_view android = "android"; platform.starts_with(android)) {
        suffixes.push_back(concat("-linux", platform.substr(android.size())));
    }
    if (platform == hostPlatform()) {
        suffixes.emplace_back();
    }
    std::vector<fs::path> runners;
    for (const std::string& suffix : suffixes) {
        fs::path runner = (suffix.empty() ? executablePath().parent_path() : resourceFolder()) /
                          pathFromText(concat(runnerProgramName, suffix));
        if (std::error_code ignored; fs::is_regular_file(runner, ignored)) {
            runners.push_back(std::move(runner));
        }
    }
    return runners;
}

RunnerDelivery::RunnerDelivery(DeviceSpec spec, bool keep) : spec_(std::move(spec)), keep_(keep) {}

std::string RunnerDelivery::answer(std::string_view line) {
    if (line.starts_with(systemMark) && !hasBegun()) {
        choose(line.substr(systemMark.size()));
        return offerNext();
    }
    if (line == "tunewright-send" && !offered_.empty()) {
        const QByteArray runner = contentsOf(std::exchange(offered_, {}));
        return (travelsAsText(spec_) ? runner.toBase64() : runner).toStdString();
    }
    // Anything else is the chatter of a login script.
    return line == "tunewright-unfit" && hasBegun() ? offerNext() : "";
}

void RunnerDelivery::choose(std::string_view system) {
    platform_ = spec_.platform.empty() ? platformOf(system, spec_.kind) : spec_.platform;
    untried_ = runnersFor(platform_);
    if (untried_.empty()) {
        throw WorkError("no_runner", concat("is ", platform_, ", and there is no ", runnerProgramName, "-", platform_,
                                            " beside Tunewright's programs; put one there, or name one that is on "
                                            "the device with runner"));
    }
    keptName_ = concat(runnerProgramName, "-", platform_, "-", fingerprintOf(untried_.front()));
}

std::string RunnerDelivery::offerNext() {
    if (untried_.empty()) {
        throw WorkError("no_runner", concat("could not store or start a runner for ", platform_,
                                            "; check its free space, and its platform and launcher if it has any"));
    }
    offered_ = untried_.front();
    untried_.erase(untried_.begin());
    std::error_code ignored;
    const std::uintmax_t size = fs::file_size(offered_, ignored);
    return concat(keptName_, " ", size, " ", travelsAsText(spec_) ? (size + 2) / 3 * 4 : 0, keep_ ? " yes\n" : " no\n");
}

} // namespace tw
