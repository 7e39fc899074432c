// A worker that misbehaves on request, and the other processes that the tests need around one.

#include "engine/base/platform/child_process.h"
#include "engine/base/platform/file_lock.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/serve.h"
#include "engine/workers/device.h"

#include <QCoreApplication>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

using namespace tw;
using namespace std::chrono_literals;

namespace {

/// Long enough for any test, yet a failed test leaves nothing behind for good.
[[noreturn]] void hang() {
    std::this_thread::sleep_for(120s);
    std::_Exit(9);
}

void crash() {
    // Not null, which UBSan would catch first.
    static int* volatile nowhere = reinterpret_cast<int*>(8); // NOLINT(performance-no-int-to-ptr)
    *nowhere = 1;
}

/// Dies as often as the folder has files.
void loseALife(const std::string& folder, void (*die)() = crash) {
    const std::filesystem::directory_iterator lives(pathFromText(folder));
    if (lives != std::filesystem::directory_iterator()) {
        std::filesystem::remove(lives->path());
        die();
    }
}

/// The lock shows the tests, on any system, whether this process is still there.
[[noreturn]] void holdStubbornly(const std::string& file) {
    std::signal(SIGTERM, SIG_IGN);
    std::signal(SIGINT, SIG_IGN);
    FileLock lock(pathFromText(file));
    while (!lock.tryLock()) {
        std::this_thread::sleep_for(1ms);
    }
    hang();
}

std::string obey(std::string_view request, WorkerChannel& channel) {
    const std::string verb(request.substr(0, request.find(' ')));
    std::string rest(request.substr(std::min(request.size(), verb.size() + 1)));
    if (verb == "id") {
        return concat(QCoreApplication::applicationPid());
    }
    if (verb == "print") {
        std::fwrite(rest.data(), 1, rest.size(), stdout);
    } else if (verb == "flood") {
        const std::string megabyte(1 << 20, 'x');
        for (int i = 0; i < 100; ++i) {
            std::fwrite(megabyte.data(), 1, megabyte.size(), stdout);
        }
        std::fputs("the end", stdout);
    } else if (verb == "read") {
        return concat(std::getchar());
    } else if (verb == "sleep") {
        std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(rest)));
    } else if (verb == "hang") {
        hang();
    } else if (verb == "crash") {
        std::fputs("last words\n", stderr);
        crash();
    } else if (verb == "stumble") {
        loseALife(rest);
    } else if (verb == "exit") {
        std::exit(0);
    } else if (verb == "throw") {
        throw std::runtime_error(rest);
    } else if (verb == "chatter") {
        channel.send(FrameKind::Ready, {});
    } else if (verb == "spawn") {
        const ChildProcess child(executablePath(), {"hold", rest});
        hang();
    }
    return rest;
}

std::string build(std::string_view bytes, WorkerChannel& channel) {
    const auto request = std::get<BuildModule>(decodeBuildRequest(bytes));
    BuildReply reply;
    reply.object.symbol = obey(request.spec, channel);
    reply.module = request.module;
    return request.spec == "nonsense" ? "nonsense" : encode(reply);
}

[[noreturn]] void sayAndHang(std::string_view bytes) {
    std::fwrite(bytes.data(), 1, bytes.size(), stdout);
    std::fflush(stdout);
    hang();
}

/// Keeps a kernel spinning and a worker hanging, until it is killed.
int tune(const std::string& kernels, const std::string& lockFile) {
    Device device({});
    MeasureRequest request{"dense:m=3,n=13,k=4096", 1, {pathFromText(kernels), "spins"}};
    request.timeoutSeconds = 100;
    device.ask(request, [](const MeasureReply&) { QCoreApplication::exit(1); });
    WorkerPool pool({{executablePath()}}, {});
    pool.submit("spawn " + lockFile, 100, [](const JobResult&) { QCoreApplication::exit(1); });
    return QCoreApplication::exec();
}

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    const auto argument = [](int index) { return QCoreApplication::arguments().value(index).toStdString(); };
    const std::string role = argument(1);
    if (role == "hold") {
        holdStubbornly(argument(2));
    } else if (role == "mute") {
        hang();
    } else if (role == "banner") {
        sayAndHang("Welcome to the cluster!");
    } else if (role == "newer") {
        sayAndHang(framed(FrameKind::Ready, {}).replace(4, 1, 1, protocolVersion + 1));
    } else if (role == "broken") {
        std::fputs("libLLVM is missing\n", stderr);
        return 127;
    } else if (role == "doomed") {
        loseALife(argument(2));
    } else if (role == "quitter") {
        loseALife(argument(2), [] { std::_Exit(1); });
    } else if (role == "tuner") {
        return tune(argument(2), argument(3));
    }
    return serveChannel(role == "builder" ? build : obey);
}
