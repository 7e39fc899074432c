// Lamport's bakery: each tuner shows a ticket in a file of its own, and waits for those with lower ones. A lock of the
// system's would not do, since nobody can take it from a process that is suspended.
#include "engine/base/platform/machine_lock.h"

#include "engine/base/platform/clock.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/system.h"
#include "engine/base/text.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <sstream>
#include <tuple>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds beatPace{250};
/// A tuner whose beat is older is suspended. It takes itself for so a little sooner, and so never misses it.
constexpr std::int64_t silentMilliseconds = 2000;
constexpr std::int64_t ownLapseMilliseconds = 1500;

std::int64_t awakeMilliseconds() {
    return std::llround(awakeSeconds() * 1000);
}

using Ticket = MachineLock::Ticket;

/// Its hash shows a reader whether it came in the middle of a write.
std::string lineOf(const Ticket& ticket) {
    const std::string body = concat(ticket.wanted ? 1 : 0, " ", ticket.timing ? 1 : 0, " ", ticket.number, " ",
                                    ticket.beat, " ", ticket.tuner);
    return concat(shortHash(body), body, "\n");
}

std::optional<Ticket> ticketIn(const fs::path& file) {
    constexpr std::size_t hashDigits = 16;
    constexpr int mostReadings = 20;
    for (int reading = 0; reading < mostReadings; ++reading) {
        const std::string text = Placard::read(file);
        if (text.size() <= hashDigits) {
            break;
        }
        const std::string body = text.substr(hashDigits, text.find('\n') - hashDigits);
        if (text.starts_with(shortHash(body))) {
            Ticket ticket;
            std::istringstream words(body);
            words >> ticket.wanted >> ticket.timing >> ticket.number >> ticket.beat >> std::ws;
            std::getline(words, ticket.tuner);
            return ticket;
        }
        std::this_thread::yield();
    }
    return std::nullopt;
}

fs::path newFileFor(fs::path folder) {
    std::error_code ignored;
    folder += ".tuners";
    if (fs::create_directory(folder, ignored)) {
        fs::permissions(folder, fs::perms::all | fs::perms::sticky_bit, ignored);
    }
    return folder / concat(ownProcessId(), "-", std::random_device()());
}

std::string tunerName(const fs::path& study) {
    std::string name = concat("process ", ownProcessId(), study.empty() ? "" : concat(", on '", study, "'"));
    std::ranges::replace(name, '\n', ' ');
    return name.substr(0, Placard::longestText / 2);
}

} // namespace

fs::path machineLockPath() {
    const fs::path chosen = pathFromText(environmentVariable("TUNEWRIGHT_MACHINE_LOCK").value_or(""));
    return chosen.empty() ? allUsersFolder() / "tunewright-machine.lock" : chosen;
}

MachineLock::MachineLock(const fs::path& path, const fs::path& study) : placard_(newFileFor(path)) {
    own_.tuner = tunerName(study);
    // The tuner's own thread may be busy for long, as with fitting a model.
    beating_ = std::thread([this] {
        std::unique_lock guard(mutex_);
        while (!ending_.wait_for(guard, beatPace, [this] { return ended_; })) {
            beat();
        }
    });
}

MachineLock::~MachineLock() {
    {
        const std::scoped_lock guard(mutex_);
        ended_ = true;
    }
    ending_.notify_one();
    beating_.join();
}

bool MachineLock::tryAcquire(MachineUse use) {
    const bool timing = use == MachineUse::Timing;
    const std::scoped_lock guard(mutex_);
    beat();
    if (held_ || lapsed_ || !own_.wanted || own_.timing != timing) {
        drawTicket(timing);
    }
    held_ = false;
    passedOver_.clear();
    for (const auto& [file, other] : others()) {
        if ((timing || other.timing) && std::tie(other.number, file) < std::tie(own_.number, placard_.file())) {
            if (std::abs(awakeMilliseconds() - other.beat) < silentMilliseconds) {
                return false;
            }
            passedOver_[file] = other;
        }
    }
    held_ = true;
    return true;
}

void MachineLock::release() {
    const std::scoped_lock guard(mutex_);
    held_ = false;
    own_.wanted = false;
    passedOver_.clear();
    placard_.write(lineOf(own_));
}

std::vector<std::string> MachineLock::passedOver() const {
    return transformed(passedOver_, [](const auto& entry) { return entry.second.tuner; });
}

bool MachineLock::wasDisturbed() {
    const std::scoped_lock guard(mutex_);
    beat();
    const auto hasWoken = [](const auto& entry) {
        const std::optional<Ticket> now = ticketIn(entry.first);
        return !now || now->beat != entry.second.beat || !now->wanted;
    };
    return held_ && (lapsed_ || std::ranges::any_of(passedOver_, hasWoken));
}

void MachineLock::beat() {
    if (own_.wanted) {
        const std::int64_t now = awakeMilliseconds();
        lapsed_ = lapsed_ || now - own_.beat > ownLapseMilliseconds;
        own_.beat = now;
        placard_.write(lineOf(own_));
    }
}

void MachineLock::drawTicket(bool timing) {
    lapsed_ = false;
    own_ = {true, timing, 0, awakeMilliseconds(), own_.tuner};
    placard_.write(lineOf(own_));
    for (const auto& entry : others()) {
        own_.number = std::max(own_.number, entry.second.number);
    }
    ++own_.number;
    beat();
}

std::map<fs::path, Ticket> MachineLock::others() const {
    std::map<fs::path, Ticket> tickets;
    std::error_code error;
    for (fs::directory_iterator entry(placard_.file().parent_path(), error), end; !error && entry != end;
         entry.increment(error)) {
        const auto ticket = entry->path() == placard_.file() ? std::nullopt : ticketIn(entry->path());
        if (ticket && ticket->wanted) {
            tickets[entry->path()] = *ticket;
        }
    }
    return tickets;
}

} // namespace tw
