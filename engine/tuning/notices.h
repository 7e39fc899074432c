#pragma once

#include "engine/base/message.h"
#include "engine/trial/messages/timing.h"

#include <functional>
#include <set>

namespace tw {

struct Notice {
    enum class Level { Info, Warning };

    Level level = Level::Info;
    Message message;
};

/// What a run tells its user.
class Notices {
public:
    explicit Notices(std::function<void(const Notice&)> listener) : listener_(std::move(listener)) {}

    void inform(const Message& message) const { listener_({Notice::Level::Info, message}); }

    /// Says it once for each topic. False if it was said before.
    bool warn(const Message& message, const std::string& topic = {}) {
        const bool isNews = topics_.insert(topic.empty() ? message.text() : topic).second;
        if (isNews) {
            listener_({Notice::Level::Warning, message});
        }
        return isNews;
    }

    /// The same for a reason to doubt the run's times, which the study keeps.
    void doubt(const std::string& message, const std::string& topic = {}) {
        if (warn(storedMessage(message), topic)) {
            doubts_.push_back(message);
        }
    }

    void doubt(const Conditions& conditions) {
        for (const std::string& warning : warningsAbout(conditions)) {
            doubt(warning);
        }
    }

    const std::vector<std::string>& doubts() const { return doubts_; }

private:
    std::function<void(const Notice&)> listener_;
    std::set<std::string> topics_;
    std::vector<std::string> doubts_;
};

} // namespace tw
