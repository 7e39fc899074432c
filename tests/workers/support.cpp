#include "tests/workers/support.h"

#include "engine/base/platform/file_lock.h"
#include "engine/base/platform/host.h"
#include "engine/trial/target.h"
#include "engine/workers/programs.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QProcess>
#include <QTimer>

namespace tw::testing {
namespace {

QStringList entriesOf(std::int64_t process, const QString& folder) {
    return QDir(QString("/proc/%1/%2").arg(process).arg(folder))
        .entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot);
}

QByteArray contentsOf(std::int64_t process, const QString& name) {
    QFile file(QString("/proc/%1/%2").arg(process).arg(name));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

bool eventually(const std::function<bool()>& condition, int milliseconds) {
    QTimer wakeUp;
    wakeUp.start(5);
    for (const QDeadlineTimer deadline(milliseconds); !condition();) {
        if (deadline.hasExpired()) {
            return false;
        }
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
    return true;
}

WorkerCommand fixtureWorker(std::vector<std::string> arguments) {
    return {findProgram("fixture_worker"), std::move(arguments)};
}

void failTest(const WorkError& error) {
    QFAIL(error.what());
}

bool isLocked(const std::filesystem::path& file) {
    return !FileLock(file).tryLock();
}

bool canSeeProcesses() {
    // Wine shows the folder too, but has process ids of its own.
    return hostTarget().os == Os::Linux && QFile::exists("/proc/thread-self/children");
}

std::vector<std::int64_t> descendantsOf(std::int64_t process) {
    std::vector<std::int64_t> found;
    for (const QString& thread : canSeeProcesses() ? entriesOf(process, "task") : QStringList()) {
        for (const QByteArray& word : contentsOf(process, "task/" + thread + "/children").split(' ')) {
            if (const std::int64_t child = word.toLongLong(); child > 0) {
                found.push_back(child);
                std::ranges::copy(descendantsOf(child), std::back_inserter(found));
            }
        }
    }
    return found;
}

char stateOf(std::int64_t process) {
    const QByteArray line = contentsOf(process, "stat");
    return line.isEmpty() ? '\0' : line.at(line.lastIndexOf(')') + 2);
}

std::int64_t cpuTicksOf(std::int64_t process) {
    const QByteArray line = contentsOf(process, "stat");
    constexpr int userTimeField = 11;
    return line.mid(line.lastIndexOf(')') + 2).split(' ').value(userTimeField).toLongLong();
}

std::int64_t residentPagesOf(std::int64_t process) {
    return contentsOf(process, "statm").split(' ').value(1).toLongLong();
}

int descriptorCountOf(std::int64_t process) {
    return static_cast<int>(entriesOf(process, "fd").size());
}

int threadCountOf(std::int64_t process) {
    return static_cast<int>(entriesOf(process, "task").size());
}

void sendSignal(const QString& name, const std::vector<std::int64_t>& processes) {
    QString command = "kill -s " + name;
    for (const std::int64_t process : processes) {
        command += QString(" %1").arg(process);
    }
    QCOMPARE(QProcess::execute("sh", {"-c", command}), 0);
}

} // namespace tw::testing
