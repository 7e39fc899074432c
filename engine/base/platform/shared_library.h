#pragma once

#include <filesystem>
#include <string>

namespace tw {

/// A loaded module.
class SharedLibrary {
public:
    /// Throws WorkError with the system's reason.
    explicit SharedLibrary(const std::filesystem::path& file);
    /// A driver or a toolkit's library. A bare name is sought where the system keeps its own.
    struct OfSystem {
        std::string name;
    };
    explicit SharedLibrary(const OfSystem& library);
    ~SharedLibrary();
    SharedLibrary(const SharedLibrary&) = delete;
    SharedLibrary& operator=(const SharedLibrary&) = delete;

    /// Throws WorkError if the module does not export it.
    template <typename Function>
    Function* function(const std::string& name) const {
        return reinterpret_cast<Function*>(address(name));
    }

private:
    void* address(const std::string& name) const;

    void* handle_;
};

} // namespace tw
