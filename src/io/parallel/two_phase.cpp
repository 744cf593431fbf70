/// Cuts an array into pieces, and moves them between the ranks' blocks and the ranks that access
/// the file. In each round, a rank handles at most one piece.

#include "io/parallel/two_phase.hpp"

#include <algorithm>
#include <cstring>
#include <exception>

#include "comm/mpi.hpp"
#include "exec/share.hpp"

namespace lockstep::io {
namespace {

using reduce::Block;

/// The tag keeps these messages apart from any of the transport's that are still under way.
constexpr int kPieceTag = 77;
constexpr std::string_view kExchangeAction = "exchange the pieces of a file";

Block intersection(Block block, const Block& other) {
  for (std::size_t axis = 0; axis < block.shape.size(); ++axis) {
    const std::uint64_t end =
        std::min(block.start[axis] + block.count[axis], other.start[axis] + other.count[axis]);
    block.start[axis] = std::max(block.start[axis], other.start[axis]);
    block.count[axis] = end - std::min(end, block.start[axis]);
  }
  return block;
}

std::vector<Block> gather_blocks(const comm::Communicator& ranks, const Block& own) {
  const std::size_t bytes = std::span(own.shape).size_bytes();
  std::string packed(2 * bytes, '\0');
  std::memcpy(packed.data(), own.start.data(), bytes);
  std::memcpy(&packed[bytes], own.count.data(), bytes);
  std::vector<Block> blocks;
  for (const std::string& received : ranks.gather(packed)) {
    Block& block = blocks.emplace_back(own);
    std::memcpy(block.start.data(), received.data(), bytes);
    std::memcpy(block.count.data(), &received[bytes], bytes);
  }
  return blocks;
}

/// Assigns the pieces to ranks and rounds. A piece has one index along the slow axes, a range along
/// one axis, and the whole of the fast axes. Each rank takes consecutive pieces, so that few ranks
/// share a stripe of the file, and so that an array that is split along its slowest axis mostly
/// stays where it is.
class PieceSchedule {
 public:
  PieceSchedule(const std::vector<std::uint64_t>& shape, const Pieces& pieces, int ranks)
      : shape_(shape), axis_(shape.size() - 1), aggregators_(pieces.root_only ? 1 : ranks) {
    if (std::ranges::count(shape, 0) > 0) {
      return;
    }
    length_ = std::max<std::uint64_t>(pieces.max_bytes / pieces.element_bytes, 1);
    for (; axis_ > 0 && shape[axis_] <= length_; --axis_) {
      length_ /= shape[axis_];
    }
    count_ = exec::ceil_div(shape[axis_], length_);
    for (std::size_t axis = 0; axis < axis_; ++axis) {
      count_ *= shape[axis];
    }
  }

  [[nodiscard]] std::uint64_t rounds() const { return exec::ceil_div(count_, aggregators_); }

  /// Returns a rank's piece in a round, which is empty if the rank has none.
  [[nodiscard]] Block piece(int rank, std::uint64_t round) const {
    const std::vector<std::uint64_t> zeros(shape_.size());
    std::uint64_t number = first_piece(rank) + round;
    if (number >= first_piece(rank + 1)) {
      return {shape_, zeros, zeros};
    }
    Block piece{shape_, zeros, shape_};
    for (std::size_t axis = axis_ + 1; axis-- > 0;) {
      const std::uint64_t length = axis == axis_ ? length_ : 1;
      const std::uint64_t cuts = exec::ceil_div(shape_[axis], length);
      piece.start[axis] = number % cuts * length;
      piece.count[axis] = std::min(length, shape_[axis] - piece.start[axis]);
      number /= cuts;
    }
    return piece;
  }

 private:
  /// Rounding up gives a small array's only piece to the root.
  [[nodiscard]] std::uint64_t first_piece(std::uint64_t rank) const {
    return exec::ceil_div(count_ * std::min(rank, aggregators_), aggregators_);
  }

  std::vector<std::uint64_t> shape_;
  std::size_t axis_;
  std::uint64_t aggregators_;
  std::uint64_t length_ = 1;  ///< A piece's extent along `axis_`.
  std::uint64_t count_ = 0;
};

/// The messages of one rank. `Post` is `MPI_Isend` or `MPI_Irecv`.
class PieceExchange {
 public:
  PieceExchange(const comm::Communicator& ranks, const Block& block, const Pieces& pieces)
      : ranks_(&ranks),
        element_bytes_(pieces.element_bytes),
        schedule_(block.shape, pieces, ranks.size()),
        blocks_(gather_blocks(ranks, block)) {}

  [[nodiscard]] std::uint64_t rounds() const { return schedule_.rounds(); }
  [[nodiscard]] Block own_piece(std::uint64_t round) const {
    return schedule_.piece(ranks_->rank(), round);
  }

  /// Returns the memory for this rank's piece. A piece within the rank's own block needs no copy.
  template <class Byte>
  std::span<Byte> memory_for(const Block& piece, std::span<Byte> block_bytes) {
    if (is_in_own_block(piece)) {
      return part_of_block(piece, block_bytes);
    }
    buffer_.resize(piece.size() * element_bytes_);
    return buffer_;
  }

  [[nodiscard]] std::span<std::byte> buffer() { return buffer_; }

  /// Posts a message for each rank whose piece has elements of this rank's block.
  template <class Post, class Byte>
  void post_block(Post post, std::uint64_t round, std::span<Byte> block_bytes) {
    for (int rank = 0; rank < ranks_->size(); ++rank) {
      const Block piece = schedule_.piece(rank, round);
      const std::span<Byte> part = part_of_block(piece, block_bytes);
      if (!part.empty() && (rank != ranks_->rank() || !is_in_own_block(piece))) {
        comm::check_messages(post(part.data(), static_cast<int>(part.size()), MPI_BYTE, rank,
                                  kPieceTag, comm::native(*ranks_), &requests_.emplace_back()),
                             kExchangeAction);
      }
    }
  }

  /// Posts a message for each rank whose block has elements of this rank's piece.
  template <class Post>
  void post_piece(Post post, const Block& piece, std::span<std::byte> piece_bytes) {
    for (int rank = 0; rank < ranks_->size(); ++rank) {
      const Block part = intersection(piece, blocks_[rank]);
      if (part.size() > 0 && (rank != ranks_->rank() || !is_in_own_block(piece))) {
        MPI_Datatype type = subarray(piece, part);
        const int status = post(piece_bytes.data(), 1, type, rank, kPieceTag, comm::native(*ranks_),
                                &requests_.emplace_back());
        MPI_Type_free(&type);
        comm::check_messages(status, kExchangeAction);
      }
    }
  }

  /// Receives this rank's part of each piece in turn, and calls `take(first element, bytes)`. Each
  /// rank begins with its own piece, so that the ranks don't all wait for one sender.
  template <class Take>
  void receive_parts(std::uint64_t round, std::span<const std::byte> own_bytes,
                     std::vector<std::byte>& received, const Take& take) {
    for (int step = 0; step < ranks_->size(); ++step) {
      const int rank = (ranks_->rank() + step) % ranks_->size();
      const Block piece = schedule_.piece(rank, round);
      const Block part = intersection(own_block(), piece);
      if (part.size() == 0) {
        continue;
      }
      if (step == 0 && is_in_own_block(piece)) {
        take(first_in_block(part), own_bytes);
        continue;
      }
      received.resize(part.size() * element_bytes_);
      comm::check_messages(MPI_Recv(received.data(), static_cast<int>(received.size()), MPI_BYTE,
                                    rank, kPieceTag, comm::native(*ranks_), MPI_STATUS_IGNORE),
                           kExchangeAction);
      take(first_in_block(part), received);
    }
  }

  void wait() {
    comm::check_messages(
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
        kExchangeAction);
    requests_.clear();
  }

 private:
  [[nodiscard]] const Block& own_block() const { return blocks_[ranks_->rank()]; }

  [[nodiscard]] bool is_in_own_block(const Block& piece) const {
    return intersection(piece, own_block()).size() == piece.size();
  }

  /// A block keeps the file's order, so its elements within one piece are contiguous in memory.
  template <class Byte>
  [[nodiscard]] std::span<Byte> part_of_block(const Block& piece, std::span<Byte> bytes) const {
    const Block part = intersection(own_block(), piece);
    if (part.size() == 0) {
      return {};
    }
    return bytes.subspan(first_in_block(part) * element_bytes_, part.size() * element_bytes_);
  }

  /// Returns the number, within this rank's block, of the first element of a part of it.
  [[nodiscard]] std::uint64_t first_in_block(const Block& part) const {
    const Block& block = own_block();
    std::uint64_t first = 0;
    for (std::size_t axis = 0; axis < block.shape.size(); ++axis) {
      first = first * block.count[axis] + part.start[axis] - block.start[axis];
    }
    return first;
  }

  /// Returns the type that selects `part` within the memory of `piece`.
  [[nodiscard]] MPI_Datatype subarray(const Block& piece, const Block& part) const {
    // An element's bytes form a further, fastest axis.
    const std::size_t axes = piece.shape.size();
    std::vector<int> sizes(axes + 1, static_cast<int>(element_bytes_));
    std::vector<int> counts = sizes;
    std::vector<int> starts(axes + 1);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      sizes[axis] = static_cast<int>(piece.count[axis]);
      counts[axis] = static_cast<int>(part.count[axis]);
      starts[axis] = static_cast<int>(part.start[axis] - piece.start[axis]);
    }
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_subarray(static_cast<int>(sizes.size()), sizes.data(), counts.data(),
                             starts.data(), MPI_ORDER_C, MPI_BYTE, &type);
    comm::check_messages(MPI_Type_commit(&type), kExchangeAction);
    return type;
  }

  const comm::Communicator* ranks_;
  std::uint64_t element_bytes_;
  PieceSchedule schedule_;
  std::vector<Block> blocks_;
  std::vector<std::byte> buffer_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

void write_two_phase(const comm::Communicator& ranks, const Block& block,
                     std::span<const std::byte> bytes, const Pieces& pieces,
                     const WritePiece& write) {
  PieceExchange exchange(ranks, block, pieces);
  for (std::uint64_t round = 0; round < exchange.rounds(); ++round) {
    const Block piece = exchange.own_piece(round);
    const std::span<const std::byte> memory = exchange.memory_for(piece, bytes);
    // A piece that other ranks add to lies in the buffer.
    exchange.post_piece(MPI_Irecv, piece, exchange.buffer());
    exchange.post_block(MPI_Isend, round, bytes);
    exchange.wait();
    ranks.together([&] {
      if (!memory.empty()) {
        write(piece, memory);
      }
    });
  }
}

void read_two_phase(const comm::Communicator& ranks, const Block& block, std::span<std::byte> bytes,
                    const Pieces& pieces, const ReadPiece& read) {
  PieceExchange exchange(ranks, block, pieces);
  for (std::uint64_t round = 0; round < exchange.rounds(); ++round) {
    const Block piece = exchange.own_piece(round);
    const std::span<std::byte> memory = exchange.memory_for(piece, bytes);
    ranks.together([&] {
      if (!memory.empty()) {
        read(piece, memory);
      }
    });
    exchange.post_block(MPI_Irecv, round, bytes);
    exchange.post_piece(MPI_Isend, piece, memory);
    exchange.wait();
  }
}

void stream_two_phase(const comm::Communicator& ranks, std::span<const Block> blocks,
                      const Pieces& pieces, const ReadPiece& read, const TakePart& take) {
  std::vector<PieceExchange> exchanges;
  for (const Block& block : blocks) {
    exchanges.emplace_back(ranks, block, pieces);
  }
  std::vector<std::byte> memory;
  std::vector<std::byte> received;
  for (std::uint64_t round = 0; round < exchanges.front().rounds(); ++round) {
    const Block piece = exchanges.front().own_piece(round);
    ranks.together([&] {
      memory.resize(piece.size() * pieces.element_bytes);
      if (!memory.empty()) {
        read(piece, memory);
      }
    });
    for (PieceExchange& exchange : exchanges) {
      exchange.post_piece(MPI_Isend, piece, memory);
    }
    // A rank that fails still receives the round's messages, since their senders wait for that.
    std::exception_ptr failure;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const auto try_take = [&](std::uint64_t first, std::span<const std::byte> bytes) {
        try {
          take({block, first, bytes});
        } catch (...) {
          failure = failure ? failure : std::current_exception();
        }
      };
      exchanges[block].receive_parts(round, memory, received, try_take);
    }
    std::ranges::for_each(exchanges, &PieceExchange::wait);
    ranks.together([&] {
      if (failure) {
        std::rethrow_exception(failure);
      }
    });
  }
}

}  // namespace lockstep::io
