#pragma once

#include "engine/base/error.h"
#include "engine/base/platform/shared_library.h"

#include <vector>

namespace tw {

/// A library that is opened when it is needed, so that no program of ours depends on it. It stays loaded.
class VendorLibrary {
public:
    /// Takes the first that loads. Otherwise it throws WorkError with the sentence `lack`.
    VendorLibrary(const std::vector<std::string>& candidates, std::string_view lack) {
        std::string firstReason;
        for (const std::string& candidate : candidates) {
            try {
                library_ = new SharedLibrary(SharedLibrary::OfSystem{candidate});
                name_ = candidate;
                return;
            } catch (const WorkError& error) {
                firstReason = firstReason.empty() ? error.what() : firstReason;
            }
        }
        throw WorkError("missing_driver", concat(lack, " (", firstReason, ")"));
    }

    const std::string& name() const { return name_; }

    /// Becomes whatever function it is assigned to.
    struct Symbol {
        void (*address)();

        template <typename Function>
        operator Function*() const {
            return reinterpret_cast<Function*>(address);
        }
    };

    /// Throws WorkError if the library is too old to have it.
    Symbol find(const char* name) const { return {library_->function<void()>(name)}; }

    Symbol findOrNull(const char* name) const {
        try {
            return find(name);
        } catch (const WorkError&) {
            return {nullptr};
        }
    }

private:
    const SharedLibrary* library_ = nullptr;
    std::string name_;
};

} // namespace tw
