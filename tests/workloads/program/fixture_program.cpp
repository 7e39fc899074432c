// Stands for a user's compiler, program, check or server. Its arguments are steps, such as "say=score: 5" or "exit=3",
// and "|" joins several in one. After the argument "echo" it prints each of the others in brackets. After "serve" it
// takes the steps in the knob DO of each question.
#include "engine/base/platform/environment.h"
#include "engine/base/platform/file_lock.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"
#include "tests/study/scratch_folder.h"

#include <QCoreApplication>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <list>
#include <thread>

using namespace tw;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

void print(std::string_view text, std::FILE* stream = stdout) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

/// Long enough for any test, yet a failed test leaves nothing behind for good.
[[noreturn]] void hang() {
    std::this_thread::sleep_for(200s);
    std::_Exit(9);
}

void awaitOrExit(const std::function<bool()>& condition) {
    for (const auto end = std::chrono::steady_clock::now() + 60s; !condition();) {
        if (std::chrono::steady_clock::now() > end) {
            std::_Exit(8);
        }
        std::this_thread::sleep_for(2ms);
    }
}

bool isFree(const std::string& lock) {
    return FileLock(pathFromText(lock)).tryLock();
}

/// The lock shows the tests, on any system, whether this process is still there.
[[noreturn]] void holdStubbornly(const std::string& file) {
    std::signal(SIGTERM, SIG_IGN);
    FileLock lock(pathFromText(file));
    awaitOrExit([&] { return lock.tryLock(); });
    test::writeFile(pathFromText(file + ".held"), "");
    hang();
}

class Steps {
public:
    void take(const std::string& steps) {
        for (const std::string& step : split(steps, '|')) {
            const std::string verb = step.substr(0, step.find('='));
            const std::string rest = step.substr(std::min(step.size(), verb.size() + 1));
            if (!speak(verb, rest) && !misbehave(verb, rest) && !coordinate(verb, rest) && !verb.empty()) {
                print(concat("No such step: ", step, "\n"), stderr);
                std::_Exit(2);
            }
        }
    }

    void serve() {
        for (std::string line; std::getline(std::cin, line);) {
            question_ = line;
            take(QJsonDocument::fromJson(QByteArray::fromStdString(line))["config"]["DO"].toString().toStdString());
        }
    }

private:
    void say(const std::string& text) const {
        if (file_.empty()) {
            print(text);
        } else {
            std::ofstream(file_, std::ios::binary | mode_) << text;
        }
    }

    bool speak(const std::string& verb, const std::string& rest) {
        if (verb == "say") {
            say(rest + "\n");
        } else if (verb == "open") {
            say(rest);
        } else if (verb == "warn") {
            print(rest + "\n", stderr);
        } else if (verb == "to" || verb == "onto") {
            // What is said next replaces the file, or is added to it. Without a name, it is printed again.
            file_ = pathFromText(rest);
            mode_ = verb == "to" ? std::ios::trunc : std::ios::app;
        } else if (verb == "show") {
            say(test::contentsOf(pathFromText(rest)));
        } else if (verb == "variable") {
            say(concat("[", environmentVariable(rest).value_or("unset"), "]\n"));
        } else if (verb == "noisy") {
            const auto ticks = std::chrono::steady_clock::now().time_since_epoch() / 1us;
            say(concat("score: ", std::stod(rest) + static_cast<double>(ticks % 997) / 1e5, "\n"));
        } else if (verb == "answer") {
            print(concat("tunewright: {\"score\": ", rest, "}\n"));
        } else if (verb == "question") {
            say(question_ + "\n");
        } else {
            return false;
        }
        return true;
    }

    bool misbehave(const std::string& verb, const std::string& rest) {
        if (verb == "exit") {
            std::_Exit(std::stoi(rest));
        } else if (verb == "crash") {
            std::abort();
        } else if (verb == "hang") {
            hang();
        } else if (verb == "sleep") {
            std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(rest)));
        } else if (verb == "flood") {
            const std::string megabyte(1 << 20, 'x');
            for (int count = std::stoi(rest); count > 0; --count) {
                print(megabyte);
            }
            print("\n");
        } else if (verb == "fill") {
            // Only once, and never more than a test's small disk holds.
            if (!fs::exists("filled")) {
                test::writeFile("filled", "");
                test::writeFile(pathFromText(rest), std::string(std::size_t{65} << 20, 'x'));
                std::_Exit(1);
            }
        } else if (verb == "garble") {
            print(std::string("\xff\xfe\0\xc3(\n", 6));
        } else if (verb == "hold") {
            holdStubbornly(rest);
        } else if (verb == "spawn") {
            // It keeps our pipes open, as the child of a real tool does.
            QProcess& child = *new QProcess(QCoreApplication::instance());
            child.setProcessChannelMode(QProcess::ForwardedChannels);
            fs::remove(pathFromText(rest + ".held"));
            child.start(QCoreApplication::applicationFilePath(), {QString::fromStdString("hold=" + rest)});
            awaitOrExit([&] { return fs::exists(pathFromText(rest + ".held")); });
        } else {
            return false;
        }
        return true;
    }

    bool coordinate(const std::string& verb, const std::string& rest) {
        if (verb == "need" || verb == "lack") {
            if (fs::exists(pathFromText(rest)) != (verb == "need")) {
                print(concat(rest, verb == "need" ? " is missing\n" : " is there\n"), stderr);
                std::_Exit(4);
            }
        } else if (verb == "await") {
            awaitOrExit([&] { return fs::exists(pathFromText(rest)); });
        } else if (verb == "free") {
            awaitOrExit([&] { return isFree(rest); });
        } else if (verb == "alone") {
            if (!locks_.emplace_back(pathFromText(rest)).tryLock()) {
                std::_Exit(6);
            }
        } else {
            return false;
        }
        return true;
    }

    fs::path file_;
    std::ios::openmode mode_ = std::ios::trunc;
    std::string question_;
    std::list<FileLock> locks_;
};

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    useUtf8Streams();
    Steps steps;
    bool echoes = false;
    for (const QString& argument : QCoreApplication::arguments().mid(1)) {
        if (echoes) {
            print(concat("[", argument.toStdString(), "]\n"));
        } else if (argument == "echo") {
            echoes = true;
        } else if (argument == "serve") {
            steps.serve();
        } else {
            steps.take(argument.toStdString());
        }
    }
    // Without destructors, which would end its children.
    std::_Exit(0);
}
