/// Tests the reading of known contacts, as bare pairs and as tables.
#include "lockstep/error.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("contact lists are read as people write them", "[potts]") {
  const Scratch folder;
  const auto read = [&](const std::string& text) {
    return potts::read_contacts(world().ranks(), folder.write("c.txt", text));
  };
  const std::set<potts::Pair> expected{{1, 9}, {2, 7}};
  CHECK(read("# i j\n1 9 5.1\n\n7\t2 8.00 # close\n1 9").pairs == expected);
  const potts::Contacts table = read("i,j,distance\r\n1,9,3\r\n2,7,4\r\n3,9,12.5\r\n");
  CHECK(table.pairs == expected);
  CHECK(table.distant == 1);
  for (const char* bad : {"1 9\n0 4\n", "1 9\n4\n", "1 9\n4 A\n", "1 9\n2.5 7\n", "1 9\n2 7 ALA\n",
                          "1 9\n2 7 1\n", "1 9\n2 7 5 8 0.9\n", "1 9\n2 2\n"}) {
    check_mentions(message_of<InputError>([&] { read(bad); }), "line 2: expected two numbers");
  }
  check_mentions(message_of<InputError>([&] { read("# none\n"); }), "lists no contacts");
}

TEST_CASE("a table of contacts is read by its titles", "[potts]") {
  const Scratch folder;
  const auto read = [&](const std::string& text) {
    return potts::read_contacts(world().ranks(), folder.write("c.csv", text));
  };
  for (const char* text :
       {",i,j\n0,3,9\n1,2,7\n", ",0,1,2\n0,3,9,4.5\n1,2,7,5\n2,4,8,11\n",
        "\ti\tj\n0\t3\t9\n1\t2\t7\n", "\"\",\"V1\",\"V2\"\n\"1\",3,9\n\"2\",2,7\n",
        "\"i\" \"j\"\n\"1\" 3 9\n\"2\" 2 7\n", "distance,i,j\n4,3,9\n5,2,7\n9,4,8\n",
        "i;aa_i;j;aa_j;dist\n3;K;9;L;4\n7;M;2;V;6,5\n", "i,j,contact\n3,9,True\n4,8,False\n2,7,1\n",
        "first,second\n3,9\n2,7\n", "Contacts of my favourite protein\n3 9\n2 7\n"}) {
    CAPTURE(text);
    const potts::Contacts contacts = read(text);
    CHECK(contacts.pairs == std::set<potts::Pair>{{2, 7}, {3, 9}});
    CHECK(!contacts.numbering);
  }
  const potts::Contacts both = read("col_i,col_j,residue_i,residue_j\n1,7,31,37\n");
  CHECK(both.pairs == std::set<potts::Pair>{{31, 37}});
  CHECK(both.numbering == potts::Numbering::residue);
  check_mentions(message_of<InputError>([&] { read("i,j,score\n1,9,3.5\n"); }), "predictions");
  check_mentions(message_of<InputError>([&] { read("i,j,gap\n1,9,8\n"); }), "'gap' could hold");
  for (const char* name : {"own.csv", "own.txt"}) {
    potts::write_contacts(world().ranks(), std::vector<potts::Pair>{{2, 9}}, folder / name);
    const potts::Contacts own = potts::read_contacts(world().ranks(), folder / name);
    CHECK(own.pairs == std::set<potts::Pair>{{2, 9}});
    CHECK(own.numbering == potts::Numbering::column);
  }
}

}  // namespace
}  // namespace lockstep::test
