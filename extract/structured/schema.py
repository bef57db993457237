"""The part of the schema.org vocabulary that pages use most."""

import re

SCHEMA = "http://schema.org/"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


URL_PROPERTIES = _words("""
    url sameAs image logo contentUrl embedUrl thumbnailUrl mainEntityOfPage discussionUrl
    downloadUrl installUrl license additionalType availability itemCondition eventStatus
    eventAttendanceMode publishingPrinciples hasMap
""")
DATE_PROPERTIES = _words("""
    datePublished dateModified dateCreated datePosted uploadDate startDate endDate birthDate
    deathDate foundingDate releaseDate validFrom validThrough priceValidUntil expires lastReviewed
""")
_OTHER_PROPERTIES = _words("""
    about address addressCountry addressLocality addressRegion aggregateRating alternateName
    alternativeHeadline articleBody articleSection author bestRating brand breadcrumb caption
    commentCount contactPoint contactType cookTime copyrightHolder copyrightYear creator
    description duration email familyName geo givenName hasPart headline height highPrice
    identifier inLanguage isAccessibleForFree isPartOf item itemListElement itemReviewed jobTitle
    keywords latitude legalName location longitude lowPrice mainContentOfPage mainEntity name
    numberOfItems offers openingHours position postalCode potentialAction prepTime price
    priceCurrency priceRange primaryImageOfPage productID publisher ratingCount ratingValue
    recipeCategory recipeCuisine recipeIngredient recipeInstructions recipeYield review reviewBody
    reviewCount reviewRating seller sku streetAddress target telephone text totalTime urlTemplate
    width wordCount worksFor worstRating acceptedAnswer
""")
_TYPES = _words("""
    AboutPage AggregateOffer AggregateRating Answer Article AudioObject Blog BlogPosting Book Brand
    BreadcrumbList CollectionPage Comment CommentAction ContactPage ContactPoint Corporation Course
    CreativeWork EntryPoint Event FAQPage GeoCoordinates Hotel HowTo HowToSection HowToStep
    ImageGallery ImageObject InteractionCounter ItemList ItemPage JobPosting ListItem LocalBusiness
    Movie MusicRecording NewsArticle NewsMediaOrganization NutritionInformation Offer
    OpeningHoursSpecification Organization Person Place PostalAddress Product ProfilePage
    PropertyValue PropertyValueSpecification QAPage Question Rating ReadAction Recipe Restaurant
    Review SearchAction SearchResultsPage Service SiteNavigationElement SoftwareApplication
    SpeakableSpecification Store TechArticle Thing TVSeries UserComments VideoObject WebPage
    WebPageElement WebSite WPAdBlock WPFooter WPHeader WPSideBar
""")
_TYPE_SPELLINGS = {name.lower(): name for name in _TYPES}
_PROPERTY_SPELLINGS = {
    name.lower(): name for name in URL_PROPERTIES | DATE_PROPERTIES | _OTHER_PROPERTIES
}
_NAMESPACE = re.compile(r"(?:h?ttps?:/*(?:www\.)?schema\.org[/#]*|schema:)(?=\w)", re.IGNORECASE)


def with_namespace(name: str) -> str:
    """`name` in the one namespace, if it is in any spelling of schema.org's."""
    return SCHEMA + name[found.end() :] if (found := _NAMESPACE.match(name)) else name


def with_case(name: str, *, is_type: bool) -> str:
    """A schema.org term as the vocabulary spells it; of a rare one only the initial is mended."""
    term = name.removeprefix(SCHEMA).rstrip("/")
    if not (name.startswith(SCHEMA) and term):
        return name
    if is_type:
        return SCHEMA + _TYPE_SPELLINGS.get(term.lower(), term[0].upper() + term[1:])
    term = term.rpartition("/")[2]  # an early Microdata mapping wrote Product/name
    return SCHEMA + _PROPERTY_SPELLINGS.get(term.lower(), term[0].lower() + term[1:])
