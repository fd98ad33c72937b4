#include "util/encoding.hpp"

#include <rapidjson/encodedstream.h>

#include <utility>

namespace doctor {
namespace {

// The input and the output, in the shape that RapidJSON's streams have.
struct PieceStream {
  using Ch = char;
  const NextPiece& next;
  std::string_view piece;
  bool ended = false;

  const char* Peek4() const { return piece.size() < 4 ? nullptr : piece.data(); }
  char Take() {
    if (piece.empty()) piece = next();
    ended = piece.empty();
    if (ended) return '\0';
    return std::exchange(piece, piece.substr(1)).front();
  }
};

struct TextStream {
  std::string text;

  void Put(char byte) { text += byte; }
};

}  // namespace

void decode_text(const NextPiece& next, const std::function<void(std::string_view)>& take) {
  const std::string_view first = next();
  PieceStream bytes{next, first};
  rapidjson::AutoUTFInputStream<unsigned, PieceStream> input(bytes);
  if (input.GetType() == rapidjson::kUTF8) {
    take(first.substr(input.HasBOM() ? 3 : 0));
    for (auto piece = next(); !piece.empty(); piece = next()) take(piece);
    return;
  }
  constexpr std::size_t piece_size = 64U << 10;
  using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  while (!bytes.ended) {
    TextStream output;
    while (!bytes.ended && output.text.size() < piece_size) {
      if (!ToUtf8::Transcode(input, output)) output.text += "\uFFFD";
    }
    take(output.text);
  }
}

std::string decoded_text(std::string_view bytes) {
  std::string text;
  decode_text([&] { return std::exchange(bytes, {}); },
              [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace doctor
