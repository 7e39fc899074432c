#pragma once

#include <string>
#include <string_view>
#include <vector>

// Objects in a tar archive, as TVM's build function of that name writes them.
namespace tw {

/// Each object file's bytes become a member: 0.o, 1.o and so on.
std::string tarOf(const std::vector<std::string>& objects);

/// The members whose names end in .o or .obj, of an archive that may be gzipped. Nothing is written under a member's
/// name. Throws WorkError if the archive is damaged or has no object.
std::vector<std::string> objectsInTar(std::string_view archive);

} // namespace tw
