#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <string>

namespace tw {

/// Keeps the values used last, up to a total size. The newest stays whatever its size.
template <typename Value>
class RecentCache {
public:
    explicit RecentCache(std::size_t limitBytes) : limitBytes_(limitBytes) {}

    /// `make` gives a unique_ptr to a value of about `bytes`. The reference lasts until the next call.
    template <typename Make>
    Value& get(const std::string& key, std::size_t bytes, Make make) {
        if (const auto found = std::ranges::find(entries_, key, &Entry::key); found != entries_.end()) {
            entries_.splice(entries_.begin(), entries_, found);
        } else {
            while (!entries_.empty() && usedBytes_ + bytes > limitBytes_) {
                usedBytes_ -= entries_.back().bytes;
                entries_.pop_back();
            }
            entries_.push_front({key, bytes, make()});
            usedBytes_ += bytes;
        }
        return *entries_.front().value;
    }

private:
    struct Entry {
        std::string key;
        std::size_t bytes = 0;
        std::unique_ptr<Value> value;
    };

    std::size_t limitBytes_;
    std::size_t usedBytes_ = 0;
    std::list<Entry> entries_;
};

} // namespace tw
