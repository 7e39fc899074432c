#pragma once

#include <QComboBox>

#include <optional>

namespace tw::ui {

class StudyData;

/// A choice among the study's mixes of precisions, which follows the search.
class MixBox : public QComboBox {
public:
    MixBox(const StudyData* data, const char* object);

    /// Its number, or nothing for whichever the run has chosen.
    std::optional<std::int64_t> mix() const;
    void choose(std::optional<std::int64_t> mix);

private:
    void refill();

    const StudyData* data_;
    /// The key of the search whose numbers it has.
    std::string search_;
};

} // namespace tw::ui
