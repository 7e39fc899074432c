#include "engine/base/platform/child_process.h"
#include "engine/base/error.h"
#include "engine/base/platform/posix/posix.h"
#include "engine/base/text.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <optional>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <system_error>
#include <thread>
#include <unistd.h>
#include <utility>

extern char** environ;

namespace tw {
namespace {

class Pipe {
public:
    enum End { Reading, Writing };

    Pipe() = default;
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() {
        close(Reading);
        close(Writing);
    }

    int operator[](End end) const { return ends_[end]; }

    void close(End end) {
        if (ends_[end] >= 0) {
            ::close(std::exchange(ends_[end], -1));
        }
    }

    /// As much as the pipe holds now, and no more, so that a flood cannot keep us here. Closes it at its end.
    std::string take() {
        std::string bytes;
        std::array<char, 65536> buffer;
        for (int pass = 0; pass < 16 && ends_[Reading] >= 0; ++pass) {
            const ssize_t count = ::read(ends_[Reading], buffer.data(), buffer.size());
            if (count == 0) {
                close(Reading);
            }
            if (count <= 0) {
                break;
            }
            bytes.append(buffer.data(), count);
        }
        return bytes;
    }

private:
    std::array<int, 2> ends_ = openPipe();
};

} // namespace

struct ChildProcess::State {
    Pipe input, output, errors;
    /// The watcher closes it when the child exits, since poll() cannot wait for that on every system.
    Pipe life;
    std::thread watcher;
    pid_t id = 0;
    std::optional<ProcessTree> tree;
    ExitStatus status;

    /// Returns an error number.
    int spawn(std::vector<std::string> words) {
        if (std::min({input[Pipe::Reading], output[Pipe::Reading], errors[Pipe::Reading], life[Pipe::Reading]}) < 0) {
            return EMFILE;
        }
        std::vector<char*> argv;
        argv.reserve(words.size() + 1);
        for (std::string& word : words) {
            argv.push_back(word.data());
        }
        argv.push_back(nullptr);

        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, input[Pipe::Reading], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output[Pipe::Writing], STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, errors[Pipe::Writing], STDERR_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        // We ignore this one, and a script's pipelines rely on it.
        sigset_t restored;
        sigemptyset(&restored);
        sigaddset(&restored, SIGPIPE);
        posix_spawnattr_setsigdefault(&attributes, &restored);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
        const int error = posix_spawnp(&id, argv[0], &actions, &attributes, argv.data(), environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        return error;
    }

    /// Leaves the child unreaped, so that its id cannot pass to another process before its tree is killed.
    bool hasEnded() const {
        siginfo_t info{};
        return !tree || waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
    }

    void watch() {
        siginfo_t info{};
        while (waitid(P_PID, id, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
        }
        life.close(Pipe::Writing);
    }
};

ChildProcess::ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments)
    : state_(std::make_unique<State>()) {
    // A write to a child that has crashed must fail, not kill us. QProcess does the same.
    std::signal(SIGPIPE, SIG_IGN);
    std::vector<std::string> words = arguments;
    words.insert(words.begin(), program.string());
    if (const int error = state_->spawn(std::move(words)); error != 0) {
        throw WorkError("cannot_start",
                        concat("Cannot start ", program, ": ", std::generic_category().message(error), "."));
    }
    state_->tree.emplace(state_->id);
    state_->input.close(Pipe::Reading);
    for (Pipe* pipe : {&state_->output, &state_->errors}) {
        pipe->close(Pipe::Writing);
        fcntl((*pipe)[Pipe::Reading], F_SETFL, O_NONBLOCK);
    }
    state_->watcher = std::thread(&State::watch, state_.get());
}

ChildProcess::~ChildProcess() {
    finish();
}

void ChildProcess::write(std::string_view bytes) {
    writeAll(state_->input[Pipe::Writing], bytes);
}

void ChildProcess::closeInput() {
    state_->input.close(Pipe::Writing);
}

ChildProcess::Output ChildProcess::read(double waitSeconds) {
    std::array<pollfd, 3> pipes = {{{state_->output[Pipe::Reading], POLLIN, 0},
                                    {state_->errors[Pipe::Reading], POLLIN, 0},
                                    {state_->life[Pipe::Reading], POLLIN, 0}}};
    poll(pipes.data(), pipes.size(), static_cast<int>(waitSeconds * 1000));
    // Something that the child started may hold the other pipes open after it has ended.
    const bool ended = state_->hasEnded();

    Output output;
    output.standardOutput = state_->output.take();
    output.standardError = state_->errors.take();
    output.exited = ended;
    output.ended = ended || state_->output[Pipe::Reading] < 0;
    return output;
}

ExitStatus ChildProcess::finish() {
    if (state_->tree) {
        state_->tree.reset();
        state_->watcher.join();
        int status = 0;
        while (waitpid(state_->id, &status, 0) < 0 && errno == EINTR) {
        }
        state_->status =
            WIFSIGNALED(status) ? ExitStatus{true, WTERMSIG(status)} : ExitStatus{false, WEXITSTATUS(status)};
    }
    return state_->status;
}

} // namespace tw
