"""Frequent words for which simplemma's dictionaries have no lemma, a wrong one or an unlikely one.

An entry is `lemma=form,form`, or a word that is its own lemma. Forms are in small letters. Where a
form belongs to two words, the one that is commoner in running text is given.
"""

from functools import cache

_CORRECTIONS = {
    "ca": "el=l','l,'ls de=d' es=s','s,-se jo=m','m,-me tu=t','t,-te en=n','n,-ne",
    "de": """
        es='s können=kann,konnt müssen=muss,muß,mußte wissen=weiß,weiss,wußte,wußten
        lassen=laßt,läßt,laß,lasst denken=gedacht gefallen=gefällt essen=gegessen
        verlieren=verloren stehen=stand brechen=brach bringen=gebracht haben=habe,hab,hat
        toll=tolle,tollen,tolles,toller,tollem groß=grosse,grossen,gross,grosser gelangen=gelangt
        mehrere=mehrere,mehreren anders bitte danke eins gehen kommen machen sagen sehen
        Arbeit Ort Bier Urlaub Verlag Zustand Abstand Fleisch Holz Baum Glas Gast Keller Dach
        Haus=haus,hause Straße=strasse,strassen Spaß=spass Fuß=fuss Eltern Leute=leuten Glück
        Bild Buch Film Tag Stunde=stunde,stunden Schule Erfolg Gruppe Sinn Punkt Text Bett Zimmer
        Verein Markt Schritt Himmel Garten Wetter Interview Google YouTube Freund=freunde Wort=worte
    """,
    "en": """
        be='m,'re,'s not=n't have='ve will='ll,wo would='d can=ca shall=sha they='em until='til
        go=gone think=thought win=won leave=left rise=rose mean=means follow=following
        wife=wives prefer=preferred cancel=cancelled travel=travelling,travelled
        determine=determining sing=singing close=closer,closest mimic=mimicking
        united according media opera statistics congratulations troops pending reed weed wifi
        interested excited complicated sophisticated annoying underlying least understanding
        Wales
    """,
    "es": """
        salir=sale,salen,sales flor=flores amigo=amiga,amigas ver=visto,verte venir=vengo
        malo=mala,malas,malos bueno=buena,buenas,buenos,buen seguro=segura,seguras
        serio=seria lindo=linda vivo=viva interno=interna,internas cristiano=cristiana,cristianas
        llamar=llama contar=cuenta hablar=habla buscar=busca esperar=espera dejar=dejo tocar=toca
        conocer=conocido nacer=nacido,nacida morir=muerto poner=puesto decir=dicho hacer=hecho
        escribir=escrito situar=situado componer=compuesto elegir=elegido,elegida
        estado acerca afuera sí James
    """,
    "fi": """
        se=sen,sitä,siitä,siinä ne=niitä,niiden,niistä,niissä,niihin,niille,niillä,niiltä
        hyvä=paras,parasta,parhaat,parhaan,parhaita yksi=yhteen vuosi=vuoteen,vuotena
        aika=ajan,aikaan,aikana mieli=mielestä,mielestäni,mielestään osa=osalta apu=avulla
        peruste=perusteella yhteys=yhteydessä pää=päässä maa=maata alku=alussa,alusta
        olla=olemassa tulla=tulossa,tulevat mennä=menossa haluta=halua osata=osaa,osaan
        jäädä=jää,jäikin tuo=tuota työ tila=tilaa vittu=vitun nämä=nää pystyä=pysty
        ensi näin lisää miksi yhdessä samoin toistaiseksi vuotias=vuotiaana Nokia Vantaa=vantaan
    """,
    "fr": """
        le=l' de=d' que=qu' ne=n' ce=c',ç' se=s' jusque=jusqu' lorsque=lorsqu'
        puisque=puisqu' quoique=quoiqu' y=y' avoir=a être=sommes
        je=je,j' me=me,m' tu te=te,t' il=il,ils elle=elle,elles
        jouer=joue donner=donne passer=passe présenter=présente rester=reste demeurer=demeure
        montrer=montre continuer=continue tenter=tente sortir=sort mériter=mérite
        demander=demande offrir=offre procurer=procure élire=élu,élue,élus,élues
        écrire=écrit permettre=permis disparaître=disparu connaître=connu devoir=due,dus,dues
        blanc=blanche,blanches uni=unis,unies issu=issue,issus,issues moyen=moyenne,moyennes
        second=seconde seconde=secondes œuvre=oeuvre,oeuvres différent=différents,différentes
        vue mise prise reprise remise arrivée visite Paris
    """,
    "it": """
        il=l' uno=un' di=d' ci=c' si=s' mi=m' ti=t' vi=v' essere=e' poco=po' dove=dov' come=com'
        cosa=cos' questo=quest' quello=quell' anche=anch' senza=senz' tutto=tutt'
        del=dell',dell al=al,alla,all' nel=nella,nelle,nell' dal=dalla,dalle,dall'
        sul=sulla,sulle,sull' dire=detto andare=vai stare=stia aggiungere=aggiunto
        svolgere=svolto fare=faccia,farci vedere=visti parte=parti lavoro=lavori bianco=bianchi
        morte ultimo=ultima grande=gran nessuno=nessuna,nessun
        contratto partito privato rosa triste partita proposta richiesta scelta
        sorpresa scomparsa sconfitta data porta passato subito Marco Luca Africa Brasile
    """,
    "nl": """
        het='t een='n,ene ik='k rijden=rijden,reed reden rij geloven=geloof leren
        spelen lopen zoeken zetten wachten vallen stellen stoppen sturen trekken pakken zitten
        gebruiken stemmen stappen lid=leden zijn=wees vis=vissen geel god acht kanker kaart les
        internet app YouTube Google netjes degene spijt Frans=franse
    """,
    "ru": """
        он=нем,нём она=ее,её тот=тем,том,тому имя=имени большой=большая,больших,большие
        высокий=выше начать=начал вице сборная Сочи
    """,
}


@cache
def corrections(language: str) -> dict[str, str]:
    """The lemma of each listed form."""
    entries = (entry.partition("=") for entry in _CORRECTIONS.get(language, "").split())
    return {
        form: lemma for lemma, _, forms in entries for form in (forms or lemma.lower()).split(",")
    }
