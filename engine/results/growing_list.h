#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace tw {

/// A list that only grows. A copy shares the items so far, costs nothing, and may be read on another thread while the
/// original grows, since no item is ever moved or changed. Only one of those that share items may grow.
template <typename Item>
class GrowingList {
public:
    const Item* begin() const { return items_.data(); }
    const Item* end() const { return items_.data() + items_.size(); }
    const Item* data() const { return items_.data(); }
    std::size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    const Item& operator[](std::size_t position) const { return items_[position]; }

    /// Only for the list that grows, and only until it does.
    const std::vector<Item>& asVector() const { return *store_; }

    void reserve(std::size_t count) {
        if (count > store_->capacity()) {
            auto larger = std::make_shared<std::vector<Item>>();
            larger->reserve(std::max(count, 2 * store_->capacity()));
            larger->insert(larger->end(), begin(), end());
            store_ = std::move(larger);
            items_ = *store_;
        }
    }

    void add(Item item) {
        reserve(size() + 1);
        store_->push_back(std::move(item));
        items_ = *store_;
    }

    void append(const GrowingList& more) {
        reserve(size() + more.size());
        store_->insert(store_->end(), more.begin(), more.end());
        items_ = *store_;
    }

private:
    std::shared_ptr<std::vector<Item>> store_ = std::make_shared<std::vector<Item>>();
    std::span<const Item> items_;
};

} // namespace tw
