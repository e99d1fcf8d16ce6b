"""Telling a person's name from a business's."""

from pursefold.domain.bank_words import letters_of, says_nothing, word_set

_TITLES = word_set("mr mrs ms miss herr frau mme mlle sr sra")
_GIVEN_NAMES = word_set("""
    aaron abdul abigail adam adrian adriana agnes ahmad ahmed aisha alan albert alberto alejandra alejandro alessandro
    alex alexander alexandra alexandre alexis alfonso ali alice alicia aline alison alvaro amanda amelia amit amy ana
    anders andre andrea andreas andres andrew angel angela anita anja ann anna anne anthony antoine antonia antonio
    arthur arturo ashley barbara beatriz ben benjamin bernard bernd beth betty birgit brandon brenda brian brigitte
    bruna bruno camila camille carl carla carlos carmen carol carolina caroline catarina catherine cecilia celine
    charles charlotte chiara chloe chris christian christina christine christoph christophe christopher claire clara
    claude claudia claudio cristina cynthia daniel daniela danielle david deborah deepak denis denise dennis diana
    diane diego dieter dolores dominique donald donna douglas eduardo edward elena elisabeth elizabeth ellen emilie
    emily emma enrique eric erik erika esther eva fabio fatima federico felipe felix fernanda fernando florian frances
    francesca francesco francisca francisco francois francoise frank frederic gabriel gabriela gary george gerard
    giovanni giulia giuseppe gloria grace gregory guilherme guillaume guillermo gustavo hannah hans harry hassan
    heather hector heike helen helena helene henri henrique henry hugo ian ignacio ines ingrid irene isabel isabella
    isabelle ivan jack jacob jacqueline jacques jaime james jan jana jane janet jason javier jean jeffrey jennifer
    jens jeremy jessica jesus joan joana joanna joao joaquin johan johanna johannes john jonas jonathan jorge jose
    josef josefa joseph joshua juan juana judith julia julian juliana julie julien julio jurgen justin karen karin
    karl katharina katherine kathleen katie katrin keith kelly kenneth kevin kimberly klaus kyle larissa lars laura
    lauren laurent lea leandro lena leon leonardo leticia liam linda lisa lorenzo louis louise luca lucas lucia
    luciana lucy luis luisa luiz lukas luke manfred manoj manuel manuela marc marcelo marcia marco marcos margaret
    margarita maria mariana marie marina mario marion mark markus marta martha martin martina mary mateo mateus
    matheus mathieu matteo matthew matthias megan mehmet melanie melissa michael michel michelle miguel mike mohamed
    mohammad mohammed monica monika monique muhammad mustafa nancy natalia natalie nathalie nathan nicholas nicolas
    nicole nina noah nuria olga oliver olivia olivier omar oscar pablo pamela paola paolo pascal patricia patrick paul
    paula paulo pedro peter petra philip philippe pierre pieter pilar piotr pooja priya rachel rafael rahul raj rajesh
    ralf ramon raquel raul ravi raymond rebecca renata rene ricardo richard rita robert roberta roberto rodrigo roger
    ronald rosa rosario ruben ruth ryan sabine sabrina samantha samuel sandra sanjay sara sarah scott sean sebastian
    sebastien sergio sharon silvia simon simone sofia sonia sophia sophie stefan stefanie stephane stephanie stephen
    steve steven sunil susan susana susanne sven sylvie teresa thiago thierry thomas tiago tim timothy tobias tom
    tomas tyler ursula uwe valentina valerie vanessa vera veronica veronique victor victoria vincent vitor walter wei
    werner william wolfgang xavier yolanda yusuf yves zoe
""")
_JOINING_NAMES = word_set("da das de del der do dos e la le van von y")


def looks_like_a_person(name: str) -> bool:
    """It begins with a title or a common given name, and has no word of a trade."""
    words = [word for word in name.replace("-", " ").split() if letters_of(word) not in _JOINING_NAMES]
    return (
        len(words) > 1
        and (letters_of(words[0]) in _GIVEN_NAMES or letters_of(words[0]) in _TITLES)
        and not any(len(word) > 1 and says_nothing([word]) for word in words[1:])
    )
