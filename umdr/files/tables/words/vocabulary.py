"""The words that planners' tables use, in English and other European languages.

They are in lower case and without accents. A `*` stands for any letters, as in German compounds.
No list can be complete, so the reader also judges columns and rows by their values.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache


@lru_cache(maxsize=4096)
def words_in(text: str) -> tuple[str, ...]:
    """The runs of letters, in lower case and without accents. A capital within a word begins another."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text[:200])
    return tuple(re.findall(r"[^\W\d_]+", unaccented(spaced)))


def unaccented(text: str) -> str:
    """In lower case, and without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class Words:
    """A list of words. A phrase is listed without its spaces."""

    def __init__(self, *lists: str) -> None:
        words = " ".join(lists).split()
        self._pattern = "|".join(words).replace("*", r"\w*")
        self._stems = [word.strip("*") for word in words]

    def __contains__(self, word: str) -> bool:
        return bool(re.fullmatch(self._pattern, word))

    def occur_in(self, text: str) -> bool:
        """Whether the text has one of the words, or is one of the phrases."""
        return any(word in self for word in words_in(text)) or self.make_up(text)

    def find_in(self, texts: Sequence[str]) -> list[int]:
        """Which texts begin or end with one of the words. It is quick where there are many, and few do."""
        together = unaccented(" ".join(texts))
        if not (stems := [stem for stem in self._stems if stem in together]):
            return []
        has_stem = re.compile("|".join(stems)).search
        likely = ((k, words_in(text)) for k, text in enumerate(texts) if has_stem(unaccented(text)))
        return [k for k, words in likely if words and (words[0] in self or words[-1] in self)]

    def make_up(self, text: str) -> bool:
        """Whether the whole text is one of the words or phrases."""
        return "".join(words_in(text)) in self


# Machines

_ANY_MACHINE = (
    "machine mach maschine maquina macchina maszyna maskin stroj line linie linea ligne lijn linha linia anlage "
    "station cell workcenter workcentre workstation resource arbeitsplatz poste"
)
ANY_MACHINE = Words(_ANY_MACHINE)  # These name one only with a number or a further word.
MACHINES = Words(
    _ANY_MACHINE,
    "*machine *saw *mill drill lathe press oven kiln furnace dryer grinder router laser plasma waterjet punch brake",
    "bender welder printer cutter mixer extruder robot cnc vmc hmc edm washer packer filler loom reactor autoclave",
    "planer sander polisher shear guillotine folder binder borer bench booth blaster coater slitter winder moulder",
    "tunnel tank bath chamber rig tester",
    "*maschine *anlage *sage *saege *frase *fraese *presse *ofen drehbank bohrer *bohrwerk drucker mischer stanze",
    "scie tour fraiseuse perceuse four sierra torno fresadora taladro prensa horno sega tornio fresa trapano pressa",
    "forno zaag frees draaibank pers serra pila tokarka frezarka prasa",
)
AMBIGUOUS_MACHINES = Words("tour tank four bath chamber rig bench booth folder brake punch tunnel pers pila")
WORKERS = Words("operator worker crew team group tool bediener mitarbeiter operateur operario")  # With a number.
COLOURS = Words("colour color farbe")  # Of a product, or a kind of press.
EVERY_MACHINE = Words("all any either alle beliebig egal tous toutes todas todos cualquiera tutte tutti qualsiasi")

# Numbers that are no machine's times

_QUANTITIES = (
    "quantity qty pieces pcs *menge stuck stueck stuckzahl stueckzahl stk anzahl quantite qte cantidad quantita qta "
    "quantidade qtd aantal ilosc antal antall sztuk adet miktar mnozstvi mnozstvo pocet darab* mennyiseg maara kpl "
    "cantitate kolicina kiekis daudzums kogus jumlah количество кількість ποσοτητα 数量"
)
QUANTITIES = Words(_QUANTITIES, "amount units count lotsize batchsize losgrosse losgroesse")
_TEXTS = (
    "customer client note notes comment comments remark remarks description product part item article material "
    "sku colour color status name reference ref kunde artikel teil produkt farbe bezeichnung produit articulo "
    "producto cliente articolo prodotto klant"
)
TEXTS = Words(_TEXTS)
IDENTIFIERS = Words("no nr number id code *nummer numero codigo codice")
NOT_TIMES = Words(
    _QUANTITIES,
    _TEXTS,
    "amount count units size batch volume length width height thickness diameter depth area mass kg temperature temp",
    "price cost costs value revenue profit margin discount index row zip postcode phone year month week kw day date",
    "weight cavity cavities mould mold tool die shift shifts operator operators worker workers crew people staff",
    "pallet pallets box boxes carton cartons score rating grade class level stock scrap yield version revision",
    "position pos layers copies pages force pressure tonnage lot order group type category",
    "*preis *kosten *wert *gewicht lange laenge breite hohe hoehe dicke durchmesser woche jahr schicht* palette*",
    "hardness density viscosity moisture gauge metres meters lotsize batchsize harte losgrosse losgroesse cajas",
    "werkzeug kavitat* kavitaet* nester bediener mitarbeiter personen punkte",
    "prix cout poids longueur largeur semaine equipe* empreintes moule operateur* precio coste costo peso largo ancho",
    "semana turno* cavidad* molde operario* palet* puntuacion prezzo settimana impronte stampo operatori prijs ploeg",
)
_PIECES = (
    "pcs pc piece pieces part parts unit units item items ea each qty stk st stuck stueck teil teile pce pces "
    "pieza piezas pz pzs pzas pezzi pezzo ud uds u unidad unidades unite unites stuks szt ks adet"
)
_MASSES, _MONEY = "kg g t lb lbs", "eur usd gbp chf"
PIECES, MASSES, MONEY = Words(_PIECES), Words(_MASSES), Words(_MONEY)
MEASURES = Words(_PIECES, _MASSES, _MONEY, "mm cm km ft l ml")

# Durations that are no machine's times

TIME_WORDS = Words(
    "time times duration durations *zeit *zeiten *dauer temps duree tiempo tiempos duracion tempo tempi *tijd"
)
SETUP_WORDS = Words(
    "setup* changeover* makeready prep preparation einricht* reglage* changement preparacion",
    "rust rusten *rustz* rustd* rustg* rustm* rustaufwand umrust* *ruest*",
    "preparacao preparazione attrezzaggio ajuste cambio omstel* insteltijd przezbroj* stalltid",
)
OTHER_WORK = Words(
    "clean* teardown cooling curing drying wait* queue transport* transit transfer travel move handling inspection",
    "buffer delay lag remaining rest restzeit reinig* liege* warte* kuhl* kuehl*",
    "nettoyage attente limpieza espera pulizia",
)
DERIVED_TIMES = Words(
    "total sum average avg mean median minimum maximum slack age tardiness lateness gesamt* summe durchlauf* puffer"
)
MAYBE_DERIVED = Words("min max lead")  # People and machines are called so too.
RATES = Words(
    "rate rates speed throughput cycle takt* efficiency oee factor pph uph leistung *geschwindigkeit zyklus*",
    "stuckzeit stueckzeit *faktor cadence vitesse rendement velocidad ciclo cadencia velocita snelheid",
)
STEPS = Words(
    "operation op step stage sequence seq routing route phase vorgang* arbeitsgang *schritt avo reihenfolge",
    "arbeitsplan etape gamme operacion paso etapa secuencia operazione fase operacao bewerking stap operacja",
)

# Columns that change what a plan means

URGENCY = Words("prio urgency importance rank priori* prioryt* dringlichkeit oncelik penal* *strafe weighting")
PINS = Words(
    "pin pinned fixed locked frozen assigned forced must fix fixiert fest feste* festgel* gesperrt",
    "zugewiesen zugeordnet fixe fixee impose* fija fijo asignada fissa fisso assegnata vast vaste",
)
STATUS = Words("*status state zustand statut etat estado situacion stato situacao stan stav durum lage")
AMBIGUOUS_STATUS = Words("state estado lage klar")  # As often a place, or a colour.
SIDE_MATTERS = Words(  # These have a status of their own, which is not the job's.
    "payment invoice billing credit material* stock artwork proof drawing design tooling customer account",
    "zahlung* rechnung* kunden* paiement pago pagamento",
)
PROGRESS = Words(
    "progress remaining actual complete completed produced",
    "fortschritt restmenge restzeit restante ist avancement avance",
)
WANTED = Words("active include included aktiv actif activo")
OPEN = Words(
    "open new released rel crtd created planned ready confirmed approved firm waiting pending queued todo notstarted",
    "scheduled unscheduled unplanned backlog ok available up idle offen neu frei freigegeben geplant eroffnet angelegt",
    "bereit bestatigt ouvert* nouveau planifie* afaire abiert* nuev* pendiente planificad* liberad* apert* nuov*",
    "abert* nieuw gepland vrijgegeven erof otwart* otevren* oppen",
)
IN_ORDER = Words("ok up idle available ready free running busy active online bereit frei belegt lauft aktiv")
_HALTED = (
    "cancelled canceled deleted deletion* void stopped hold onhold blocked paused suspended lkd dlfl storniert "
    "geloscht loschk* loschv* gesperrt gestoppt annule annulee bloque cancelad* anulad* annullat* geannuleerd anulowan*"
)
HALTED = Words(_HALTED)
CLOSED = Words(
    _HALTED,
    "done finished complete completed closed shipped delivered running started inprogress inprocess wip",
    "teco clsd cnf pcnf dlv pdlv tabg abgs ruck truc glft tgli",  # SAP's codes.
    "erledigt fertig abgeschlossen geliefert lauft laufend inarbeit begonnen gestartet termine terminee encours livre",
    "terminad* completad* cerrad* encurso enproceso hecho completat* chius* finit* incorso concluid* gereed klaar",
    "afgerond bezig zakonczon* hotov* dokoncen* tamamland* klar fardig",
)
NO = Words("no n false nein falsch non faux falso nao nee nie ne nej")
PLACEHOLDERS = Words("x na nan none null tbd tba nv")
SUCCESSORS = Words("before successor* precedes blocks next nachfolger*")
PREDECESSORS = Words("predecessor* prerequisite* vorganger* vorgaenger* predecesor* predecesseur* voorganger")
REMARKS = Words(
    "note notes comment comments remark remarks info bemerkung* kommentar notiz hinweis remarque* commentaire*",
    "nota notas comentario* observacion* opmerking*",
)
OF_THE_MACHINE = Words(
    _ANY_MACHINE,
    "cost costs price operator hall location site preferred alternative tool program make manufacturer hersteller",
)
REPEATS = Words(
    "repeat* recur* every daily weekly days weekday* frequency date day wiederhol* taglich taeglich wochentag* datum",
    "quotidien jours diario dias",
)
CAPACITIES = Words("count capacity quantity qty anzahl kapazitat shift shifts schicht*")
UNIT_TITLES = Words("unit units uom timeunit einheit zeiteinheit ze unite unidad unita eenheid")
UNREAD_SHEETS = Words("shift shifts holidays rates routing routings schicht* arbeitsplan*")
CALENDAR_SHEETS = Words("calendar *kalender calendrier calendario break breaks pause* hours horaire* horario* orari*")
WORKING_TIME = Words(
    _ANY_MACHINE, "shift* holiday* closed shutdown off open work* hours capacity schicht* feiertag* arbeits* *ferien"
)

# Dates

DUE_HINTS = Words(
    "due deadline delivery ship shipping promised required need needed *termin liefer* fallig* faellig* echeance",
    "livraison entrega vencimiento scadenza consegna lever* sla frist lhuta delai plazo prazo",
)
DEADLINES = Words("due deadline sla frist lhuta delai plazo prazo by")  # With numbers too, these mean a moment.
RELEASE_HINTS = Words(
    "release start arrival ready earliest available freigabe* verfugbar* fruhest* beginn ab debut disponib* inicio"
)
OTHER_EVENTS = Words(
    "order ordered created creation entered entry modified updated changed printed exported invoice* quote* booked",
    "received placed confirmed auftrags* bestell* angelegt erstellt erfasst geandert commande pedido ordine orderdatum",
    "sample sampled collected bestbefore expir* mhd",
)
CALENDAR = Words("date day week wk cw *datum *termin *woche kw semaine fecha semana data")
DAYS = Words("date day weekday datum tag wochentag jour fecha dia data giorno dag")
WEEKS = Words("week wk cw kw *woche semaine semana settimana")
UNTIL = Words("until till busy bis belegt jusqu* hasta fino tot")

# Rows

TOTALS = Words(
    "total totals subtotal subtotals grandtotal sum sums average *summe summen gesamt* insgesamt *ergebnis",
    "totale totaux totales somme suma soma somma totaal subtotaal totalt summa razem celkem yhteensa toplam",
    "mean avg durchschnitt mittelwert moyenne promedio gemiddelde σ итого всего 合计 合計 总计",
)
